"""Comments are read first and written afterwards, also when the model changes during a lesson."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from kesheng.classroom import rereading
from kesheng.classroom.analysis import analyze
from kesheng.classroom.codes import digest
from kesheng.classroom.comments import confirm, read_receipt, withdraw
from kesheng.classroom.limits import MAX_IMPORT_CHARACTERS, MAX_TEXT_CHARACTERS
from kesheng.classroom.pipeline.workers import background_work
from kesheng.classroom.staff import reviews, teaching
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.classroom.sweep import sweep
from kesheng.errors import NotFound, TooLarge
from kesheng.opinion.reader import OpinionReader
from kesheng.store import lesson_queries
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, Review, utc_now
from tests.classroom_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    QUESTION,
    Scripted,
    add_staff,
    clip,
    close_lesson,
    eventually,
    open_lesson,
    read_score,
    say,
    silence,
    work_off,
)
from tests.servers import on_both_back_ends


class Readings:
    """What was read, a list for each call. `meanwhile` happens during the next call."""

    def __init__(self):
        self.calls, self.meanwhile = [], None


@pytest.fixture
def readings(monkeypatch):
    seen, read_many = Readings(), OpinionReader.read_many

    def watched(reader, texts):
        seen.calls.append(texts := list(texts))
        meanwhile, seen.meanwhile = seen.meanwhile, None
        if meanwhile:
            meanwhile()
        return read_many(reader, texts)

    monkeypatch.setattr(OpinionReader, "read_many", watched)
    return seen


def change_model(campus, word="喜欢"):
    with campus.school_files.changing() as folder:
        aspects = f'[aspects.liking]\ntopics = "{word}"'
        (folder / "aspects.toml").write_text(aspects, encoding="utf-8")
    return campus.reader().version


def reread(campus):
    rereading.reread(campus, threading.Event())


def as_after_an_upgrade(campus, lesson):
    with campus.database.writing() as session:
        session.execute(update(LessonRow).values(read_by=None))
        for row in lesson_queries.all_comments(session, lesson.id):
            row.reading = row.reading | {"model_version": "old"}


def misread(campus, receipt, review=None, **fields):
    with campus.database.writing() as session:
        row = session.get_one(CommentRow, digest(receipt))
        row.reading, row.review = row.reading | fields, review


def figures(campus, lesson):
    return read_score(campus, lesson.id).model_dump(exclude={"received", "pending", "state"})


def import_file(campus, lesson, tmp_path, texts):
    (path := tmp_path / "comments.txt").write_text("\n".join(texts), encoding="utf-8")
    return teaching.import_comments(campus, COMMAND_LINE, lesson.course_id, "", path)


def test_the_guard_notices_reading_in_a_transaction_or_on_a_loop(campus, misplaced_readings):
    async def on_a_loop():
        reader.read(PRAISE)

    reader = campus.reader()
    for offence in (campus.reader, lambda: reader.read(PRAISE)):
        with campus.database.writing_in_bulk():
            offence()
        assert misplaced_readings
        misplaced_readings.clear()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, on_a_loop()).result()
    assert misplaced_readings
    misplaced_readings.clear()


@on_both_back_ends
def test_a_new_model_leaves_closed_lessons_alone_and_is_not_mixed_with_the_old(campus, lesson):
    earlier = open_lesson(campus, title="绪论")
    receipt, *_ = say(campus, earlier, *[PRAISE] * 3)
    past = close_lesson(campus, earlier.id)
    say(campus, lesson, *[PRAISE] * 6)
    before = figures(campus, lesson)
    version = change_model(campus)

    say(campus, lesson, *[PRAISE] * 3)
    assert figures(campus, lesson) == before
    reread(campus)

    score = read_score(campus, lesson.id)
    assert (score.count, score.model_version) == (6, version)
    assert [(each.aspect, each.positive) for each in score.aspects] == [("liking", 6)]
    assert read_score(campus, earlier.id) == past
    assert read_receipt(campus, receipt).comment.model_version == past.model_version != version


def test_requests_and_the_sweep_leave_rereading_to_one_bulk_call(campus, lesson, send, readings):
    first, second, *_ = say(campus, lesson, *[PRAISE] * 6)
    send(PRAISE, hold=True)
    change_model(campus)
    readings.calls.clear()

    send(COMPLAINT)
    confirm(campus, first, QUESTION)
    withdraw(campus, second)
    sweep(campus, utc_now() + timedelta(days=1))
    assert read_score(campus, lesson.id).state == "closing"
    reread(campus)
    reread(campus)

    assert readings.calls == [[COMPLAINT], [QUESTION], [PRAISE] * 5]
    assert read_score(campus, lesson.id).state == "closed"


def test_rereading_moves_no_figure_without_a_new_group(campus, lesson):
    receipts = say(campus, lesson, *[PRAISE] * 6)
    before = figures(campus, lesson)
    for receipt in receipts:
        confirm(campus, receipt, COMPLAINT)
    change_model(campus)

    reread(campus)

    assert figures(campus, lesson) == before


def test_a_long_lesson_is_reread_in_parts_and_can_be_left_between_them(
    campus, lesson, readings, monkeypatch
):
    monkeypatch.setattr(rereading, "CHARACTERS_AT_ONCE", 2 * len(PRAISE))
    say(campus, lesson, *[PRAISE] * 5)
    version = change_model(campus)
    close_lesson(campus, lesson.id)
    stopping = threading.Event()
    readings.calls, readings.meanwhile = [], stopping.set

    rereading.reread(campus, stopping)
    assert read_score(campus, lesson.id).count == 0
    reread(campus)

    score = read_score(campus, lesson.id)
    assert list(map(len, readings.calls)) == [2, 2, 1]
    assert (score.count, score.model_version) == (5, version)


def test_a_correction_or_withdrawal_during_rereading_stands(campus, lesson, readings):
    corrected, withdrawn = say(campus, lesson, PRAISE, PRAISE)
    change_model(campus)
    readings.meanwhile = lambda: (
        confirm(campus, corrected, COMPLAINT),
        withdraw(campus, withdrawn),
    )

    reread(campus)

    assert read_receipt(campus, corrected).comment.text == COMPLAINT
    with campus.database.reading() as session:
        assert session.get_one(CommentRow, digest(withdrawn)).reading is None


def test_a_model_that_changes_during_rereading_is_the_one_that_counts(campus, lesson, readings):
    say(campus, lesson, *[PRAISE] * 3)
    passing = change_model(campus)
    close_lesson(campus, lesson.id)
    readings.meanwhile = lambda: change_model(campus, "喜欢 爱听")

    reread(campus)

    assert read_score(campus, lesson.id).model_version == campus.reader().version != passing


def test_a_comment_read_just_before_a_change_is_read_again(campus, lesson, readings):
    readings.meanwhile = lambda: change_model(campus)
    say(campus, lesson, *[PRAISE] * 3)
    assert close_lesson(campus, lesson.id).state == "closing"

    reread(campus)

    assert read_score(campus, lesson.id).model_version == campus.reader().version


@pytest.mark.parametrize(("praises", "counted"), [(3, 3), (2, 0)])
def test_what_only_a_new_model_flags_is_referred_and_is_no_part_of_a_group(
    campus, lesson, praises, counted
):
    receipt, *_ = say(campus, lesson, HARASSMENT, *[PRAISE] * praises)
    misread(campus, receipt, concerns=[])
    as_after_an_upgrade(campus, lesson)

    reread(campus)

    cases, _ = reviews.read_cases(campus, add_staff(campus, "officer", "officer"))
    assert [case.text for case in cases] == [HARASSMENT]
    assert read_receipt(campus, receipt).referred
    assert close_lesson(campus, lesson.id).count == counted


@pytest.mark.parametrize("review", [Review.REFERRED, Review.HANDLED])
def test_a_referral_stands_whatever_a_new_model_says(campus, lesson, review):
    receipt, *_ = say(campus, lesson, *[PRAISE] * 4)
    misread(campus, receipt, review, concerns=["harassment"])
    as_after_an_upgrade(campus, lesson)

    reread(campus)

    (case,), _ = reviews.read_cases(campus, add_staff(campus, "officer", "officer"))
    assert (case.standing, case.concerns) == (review, ("harassment",))
    assert close_lesson(campus, lesson.id).count == 3


def test_a_running_service_rereads_and_closes_by_itself(campus, lesson):
    say(campus, lesson, *[PRAISE] * 3)
    as_after_an_upgrade(campus, lesson)
    assert close_lesson(campus, lesson.id).state == "closing"

    with background_work(campus, None):
        eventually(lambda: read_score(campus, lesson.id).state == "closed")

    assert read_score(campus, lesson.id).model_version == campus.reader().version


def test_a_spoken_comment_is_read_once_and_silence_never(campus, lesson, send, readings):
    with campus.database.writing() as session:
        session.get_one(CourseRow, lesson.course_id).vocabulary = "挠度"
    receipt = send(clip("praise_lab").path.read_bytes())
    send(silence(1))

    work_off(campus, Scripted("老师把挠渡讲得很清楚"))

    assert read_receipt(campus, receipt).comment.text == "老师把挠度讲得很清楚"
    assert readings.calls == [["老师把挠度讲得很清楚"], ["老师把挠渡讲得很清楚"]]


def test_audio_that_staff_analyse_is_read_once(campus, readings):
    with ThreadPoolExecutor(1) as thread:
        request = thread.submit(analyze, campus, clip("praise_lab").path.read_bytes())
        eventually(lambda: work_off(campus, Scripted(PRAISE)) or request.done())

    assert readings.calls == [[request.result().comments[0].text]]


def test_a_correction_stands_while_the_transcript_is_being_read(campus, send, readings):
    receipt = send(clip("praise_lab").path.read_bytes())
    readings.meanwhile = lambda: confirm(campus, receipt, COMPLAINT)

    work_off(campus, Scripted(PRAISE))

    assert read_receipt(campus, receipt).comment.text == COMPLAINT


def test_a_correction_with_no_receipt_is_not_read(campus, readings):
    with pytest.raises(NotFound):
        confirm(campus, "made up", PRAISE)

    assert readings.calls == []


def test_an_import_is_read_in_bulk_and_a_huge_one_not_at_all(campus, lesson, readings, tmp_path):
    longest = "好" * MAX_TEXT_CHARACTERS
    too_many = [longest] * (MAX_IMPORT_CHARACTERS // len(longest) + 1)
    with pytest.raises(TooLarge, match="Split the file"):
        import_file(campus, lesson, tmp_path, too_many)

    imported = import_file(campus, lesson, tmp_path, [PRAISE] * 3)

    assert readings.calls == [[PRAISE] * 3]
    assert read_score(campus, imported.id).count == 3
