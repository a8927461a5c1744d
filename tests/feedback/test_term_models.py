"""A term is compared under one model, until the office has it reread by another."""

import shutil

import pytest
from sqlalchemy import func, select, update

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.accounts.tokens import digest
from kesheng.courses.catalogue import course_named
from kesheng.courses.terms import read_current_term
from kesheng.errors import Conflict, Forbidden
from kesheng.feedback import imports, retention, reviews, term_rereading
from kesheng.feedback.comments import withdraw
from kesheng.feedback.reopening import reopen
from kesheng.opinion.school.corrections import learn_corrections
from kesheng.opinion.school.shelf import Shelf
from kesheng.school_model import pins, readers
from kesheng.settings import Settings
from kesheng.store.model_schema import KeptModelRow, TermModelRow
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, utc_now
from kesheng.teaching import model_change
from kesheng.teaching.course_report import course_report
from kesheng.teaching.ranking import term_courses
from tests.model_helpers import NOISE, as_after_an_upgrade, excuse_noise, hold
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    catch_up,
    close_lesson,
    confirm,
    finished,
    import_comments,
    open_cases,
    open_lesson,
    read_receipt,
    read_score,
    read_texts,
    reader,
    run_next,
    say,
    work_off,
)


@pytest.fixture
def term(database):
    return read_current_term(database)


def table(courses):
    return {
        it.course.name: (it.standing.summary.score, it.place and it.place.rank) for it in courses
    }


def seen_by_office(database, term):
    return model_change.rereading(database, Settings(), COMMAND_LINE, term)


def foreseen(database, term):
    return table(each.after for each in seen_by_office(database, term).preview.changes)


def reread(database, term):
    term_rereading.start(database, Settings(), COMMAND_LINE, term)
    work_off(database)


def accept(database, term):
    term_rereading.confirm(database, Settings(), COMMAND_LINE, term, reader().version)


def second_readings(database):
    with database.reading() as session:
        return session.scalar(select(func.count(CommentRow.second_reading)))


def test_a_term_keeps_its_model_though_the_folder_is_deleted(database, term):
    home, slang = Settings().home, "这门课很blick"
    learn_corrections(home, [(slang, "negative")])
    own = read_score(database, hold(database, "甲", *[slang] * 3)[0].id)
    Shelf(home).undo()
    shutil.rmtree(home / "opinion" / "1")
    next_terms = course_named(database, COMMAND_LINE, "乙", None)
    with database.writing() as session:
        session.get_one(CourseRow, next_terms).term = "2099-2100-1"

    lesson, _ = hold(database, "丙", *[slang] * 3)
    imported = import_comments(database, lesson.course_id, [slang] * 4)
    later = import_comments(database, next_terms, [PRAISE] * 3)

    for each in (lesson, imported):
        score = read_score(database, each.id)
        assert (score.score, score.model_version) == (0, own.model_version)
    assert read_score(database, later.id).model_version == reader().version != own.model_version
    assert readers.choose(database, Settings(), term).model.reader.encoder is reader().encoder
    with database.reading() as session:
        assert pins.models_differ(session, term, "2099-2100-1")
        assert not pins.models_differ(session, term, "2098-2099-1")


@on_both_back_ends
def test_a_term_is_ranked_under_one_model_at_every_step_of_a_rereading(database, term, monkeypatch):
    noisy, receipts = hold(database, "甲", *[PRAISE] * 11, *[NOISE] * 4)
    hold(database, "乙", *[PRAISE] * 9, COMPLAINT)
    before = table(term_courses(database, term))
    excuse_noise(database)

    reread(database, term)
    assert foreseen(database, term) == {"甲": (100, 1), "乙": (93, 2)}
    assert table(term_courses(database, term)) == before == {"甲": (81.3, 2), "乙": (93, 1)}

    withdraw(database, receipts[0])
    assert second_readings(database) == 24
    withdraw(database, receipts[1])
    assert foreseen(database, term)["甲"] == (100, None)  # nine opinions are too few
    hold(database, "丙", *[PRAISE] * 3, NOISE)
    still_open = open_lesson(database, "丁")
    say(database, still_open, *[PRAISE] * 3, NOISE)
    before, steps = table(term_courses(database, term)), []
    accept(database, term)
    monkeypatch.setattr(term_rereading, "TURN_S", 0)
    while seen_by_office(database, term).model.has_newer:
        total = course_report(database, COMMAND_LINE, noisy.course_id).summary.score
        steps.append((table(term_courses(database, term)), total))
        run_next(database)
    work_off(database)
    close_lesson(database, still_open.id)
    catch_up(database)

    assert len(steps) > 3
    assert all(step == (before, before["甲"][0]) for step in steps)
    assert table(term_courses(database, term)) == {"乙": (93, 1)} | dict.fromkeys(
        "甲丙丁", (100, None)
    )
    assert read_receipt(database, receipts[-1]).comment.teaching == "neutral"
    withdraw(database, receipts[2])
    assert read_score(database, noisy.id).opinions == 8
    assert second_readings(database) == 0
    with database.reading() as session:
        assert session.scalars(select(KeptModelRow.version)).all() == [reader().version]


def test_lessons_of_another_model_enter_no_rank_before_the_office_accepts_them(database, term):
    old, _ = hold(database, "甲", *[PRAISE] * 3)
    as_after_an_upgrade(database)
    newest = read_score(database, hold(database, "乙", *[COMPLAINT] * 3)[0].id).model_version
    with database.writing() as session:  # as if most had been read by the newest
        session.execute(update(TermModelRow).values(version=newest))

    reread(database, term)

    assert table(term_courses(database, term))["甲"] == (None, None)
    assert not read_score(database, old.id).counted
    assert foreseen(database, term) == {"甲": (100, None), "乙": (0, None)}


def test_what_only_the_new_model_flags_leaves_as_if_withdrawn_even_if_discarded(database, term):
    lessons = [hold(database, name, HARASSMENT, *[PRAISE] * 4) for name in "甲乙"]
    for _, (receipt, *_) in lessons:
        confirm(database, receipt, audience="teacher")
    (reported, (report, *_)), (other, (withdrawn, *_)) = lessons
    with database.writing() as session:  # as a model that missed it would have left it
        row = session.get_one(CommentRow, digest(report))
        row.reading, row.review, row.case_id = row.reading | {"concerns": []}, None, None
    cases = len(open_cases(database))
    as_after_an_upgrade(database)

    reread(database, term)
    assert not read_receipt(database, withdrawn).referred  # its author's choice stands
    withdraw(database, withdrawn)
    assert len(set(foreseen(database, term).values())) == 1
    term_rereading.discard(database, COMMAND_LINE, term, reader().version)
    work_off(database)

    assert read_receipt(database, report).referred
    assert len(open_cases(database)) == cases + 1
    assert read_score(database, reported.id) == read_score(database, other.id)
    assert len(read_texts(database, COMMAND_LINE, reported.id).comments) == 4
    assert (second_readings(database), read_score(database, other.id).model_version) == (0, "old")
    with pytest.raises(Conflict, match="discarded"):
        accept(database, term)


def test_a_switch_keeps_decisions_and_questions_and_names_what_it_cannot_reread(database, term):
    erased, _ = hold(database, "甲", *[PRAISE] * 3)
    retention.erase_due(database, utc_now())
    unrecountable, _ = hold(database, "乙", *[PRAISE] * 3)
    raised, (receipt, *_) = hold(database, "丙", COMPLAINT, *[PRAISE] * 3)
    reviews.raise_case(database, COMMAND_LINE, digest(receipt))
    file = "\n".join(["最需要改进的地方", *["老师的耐心"] * 3]).encode()
    task_id = imports.start(database, COMMAND_LINE, raised.course_id, "a.csv", file)
    answers = finished(database, COMMAND_LINE, task_id)["lesson_id"]
    with database.writing() as session:
        session.get_one(LessonRow, unrecountable.id).is_recountable = False
    as_after_an_upgrade(database)

    reread(database, term)
    lessons = seen_by_office(database, term).lessons
    reopen(database, Settings(), COMMAND_LINE, raised.id)
    accept(database, term)
    work_off(database)
    close_lesson(database, raised.id)
    catch_up(database)

    assert (lessons.erased, lessons.unrecountable) == (1, 1)
    assert [read_score(database, each).score for each in (erased.id, answers)] == [100, 0]
    assert read_score(database, answers).model_version == reader().version
    assert table(term_courses(database, term)) == {"丙": (82.5, None)} | dict.fromkeys(
        "甲乙", (None, None)
    )
    assert len(read_texts(database, COMMAND_LINE, raised.id).comments) == 3


def test_retention_erases_the_second_readings(database, term):
    hold(database, "甲", *[PRAISE] * 3)
    as_after_an_upgrade(database)
    reread(database, term)
    assert second_readings(database) == 3

    retention.erase_due(database, utc_now())

    assert second_readings(database) == 0


def test_nobody_who_teaches_in_the_term_chooses_its_model(database, term):
    officer = add_staff(database, "officer", "officer")
    hold(database, "甲", *[PRAISE] * 3)
    as_after_an_upgrade(database)
    term_rereading.start(database, Settings(), officer, term)
    say(database, open_lesson(database, "乙", staff=officer), *[PRAISE] * 6)
    version = reader().version

    with pytest.raises(Forbidden):
        term_rereading.confirm(database, Settings(), officer, term, version)
    with pytest.raises(Forbidden):
        term_rereading.discard(database, officer, term, version)
