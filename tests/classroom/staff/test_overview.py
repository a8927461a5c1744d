from collections import Counter
from unittest.mock import Mock

from sqlalchemy import update

from kesheng.classroom import comments, standings
from kesheng.classroom.codes import digest
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.staff import reviews, teaching
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.classroom.staff.course_report import course_report
from kesheng.classroom.staff.overview import overview
from kesheng.classroom.standings import keep_standing
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import CourseRow, LessonRow, Mark, Review
from tests.classroom_helpers import (
    ABUSE,
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    close_lesson,
    open_lesson,
    say,
)
from tests.servers import on_both_back_ends


def hold_lesson(campus, text):
    lesson = open_lesson(campus)
    say(campus, lesson, *[text] * 3)
    close_lesson(campus, lesson.id)


def forget_standings(campus):
    """As a migration does."""
    with campus.database.writing() as session:
        session.execute(update(CourseRow).values(standing=None))


@on_both_back_ends
def test_a_remembered_course_follows_each_change_to_its_lessons(campus, tmp_path):
    def assert_agrees_with_the_courses_page():
        (line,) = overview(campus, COMMAND_LINE).courses
        report = course_report(campus, COMMAND_LINE, line.course.id)
        assert (line.standing.summary, line.standing.fall) == (report.summary, report.fall)
        assert line.lesson_count == len(report.counted)
        return line.standing.summary.count

    def imported(text, count):
        (file := tmp_path / "comments.txt").write_text(f"{text}\n" * count, encoding="utf-8")
        return teaching.import_comments(campus, COMMAND_LINE, lesson.course_id, "", file)

    lesson = open_lesson(campus)
    say(campus, lesson, *[PRAISE] * 6)
    assert assert_agrees_with_the_courses_page() == 3
    close_lesson(campus, lesson.id)
    assert assert_agrees_with_the_courses_page() == 6
    first = imported(COMPLAINT, 4)
    assert assert_agrees_with_the_courses_page() == 10
    teaching.undo_import(campus, COMMAND_LINE, first.id)
    assert assert_agrees_with_the_courses_page() == 6
    imported(PRAISE, 5)
    assert assert_agrees_with_the_courses_page() == 11
    second = open_lesson(campus)
    assert assert_agrees_with_the_courses_page() == 11
    say(campus, second, *[COMPLAINT] * 6)
    assert assert_agrees_with_the_courses_page() == 14
    close_lesson(campus, second.id)
    assert assert_agrees_with_the_courses_page() == 17
    forget_standings(campus)
    assert assert_agrees_with_the_courses_page() == 17


@on_both_back_ends
def test_after_an_upgrade_a_term_is_added_up_only_once(campus, monkeypatch):
    hold_lesson(campus, PRAISE)
    forget_standings(campus)
    (first,) = overview(campus, COMMAND_LINE).courses
    monkeypatch.delattr(standings, "_add_up")

    (again,) = overview(campus, COMMAND_LINE).courses

    assert (again.standing, again.standing.summary.count) == (first.standing, 3)


@on_both_back_ends
def test_a_lesson_that_closes_while_a_term_is_added_up_is_not_lost(campus, monkeypatch):
    def add_up_slowly(snapshots):
        monkeypatch.setattr(standings, "_add_up", add_up)
        hold_lesson(campus, COMPLAINT)
        return add_up(snapshots)

    hold_lesson(campus, PRAISE)
    forget_standings(campus)
    add_up = standings._add_up
    monkeypatch.setattr(standings, "_add_up", add_up_slowly)

    assert [overview(campus, COMMAND_LINE).summary.count for _ in range(2)] == [3, 6]


def test_a_full_disk_does_not_stop_the_overview(campus, monkeypatch):
    hold_lesson(campus, PRAISE)
    forget_standings(campus)
    monkeypatch.setattr(campus.database, "writing", Mock(side_effect=DatabaseUnavailable("Full.")))

    assert overview(campus, COMMAND_LINE).summary.count == 3


def test_ranks_use_only_the_lessons_that_the_latest_model_read(campus):
    def hold(course, text, model):
        lesson = open_lesson(campus, course)
        say(campus, lesson, *[text] * 10)
        close_lesson(campus, lesson.id)
        with campus.database.writing() as session:
            row = session.get_one(LessonRow, lesson.id)
            row.snapshot = row.snapshot | {"model_version": model}
            keep_standing(session, row.course)

    hold("only old", PRAISE, "old")
    hold("both", COMPLAINT, "old")
    hold("both", PRAISE, "new")
    hold("only new", PRAISE, "new")

    seen = overview(campus, COMMAND_LINE)

    assert seen.ranked_version == "new"
    ranks = {line.course.name: line.rank for line in seen.courses}
    assert ranks == {"only old": None, "both": 1, "only new": 1}


@on_both_back_ends
def test_it_counts_the_very_cases_that_an_officer_can_open(campus):
    officer = add_staff(campus, "officer", "officer")
    still_open, closed, emptied = (open_lesson(campus, name) for name in "甲乙丙")
    say(campus, still_open, HARASSMENT, *[ABUSE] * 7)
    submit(campus, still_open.id, Submission(HARASSMENT, hold=True))
    praise, handled, cleared, *_ = say(campus, closed, PRAISE, HARASSMENT, ABUSE, ABUSE, ABUSE)
    withdrawn, *_ = say(campus, emptied, PRAISE, PRAISE, ABUSE)
    close_lesson(campus, closed.id)
    close_lesson(campus, emptied.id)
    comments.withdraw(campus, withdrawn)
    reviews.mark_misread(campus, officer, closed.id, digest(praise), "neutral")
    reviews.decide(campus, officer, digest(handled), "handled")
    reviews.decide(campus, officer, digest(cleared), "cleared")

    seen = overview(campus, officer)

    listed, _page = reviews.read_cases(campus, officer)
    cases = Counter(case.standing for case in listed if case.decisions)
    assert cases == {Review.REFERRED: 1, Review.SUSPECT: 2, Mark.PROPOSED: 1}
    assert (seen.referred_count, seen.other_case_count) == (1, 3)
    assert {line.course.name: line.flagged for line in seen.courses} == {"甲": 1, "乙": 2, "丙": 0}
