"""Comments are read first and written afterwards, also when the model changes during a lesson."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.accounts.tokens import digest
from kesheng.courses.catalogue import save_vocabulary
from kesheng.errors import NotFound
from kesheng.feedback import rereading
from kesheng.feedback.comments import withdraw
from kesheng.feedback.preview import analyze
from kesheng.opinion.reader import OpinionReader
from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.schema import CommentRow, LessonRow, Review, utc_now
from kesheng.worker.background import background_work
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    AUDIO_CHECKER,
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    QUESTION,
    Scripted,
    catch_up,
    clip,
    close_lesson,
    confirm,
    eventually,
    open_cases,
    read_receipt,
    read_score,
    reader,
    run_next,
    say,
    silence,
    sweep,
    work_off,
)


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


def change_model(database, word="喜欢"):
    with files.changing(database, Settings()) as folder:
        aspects = f'[aspects.liking]\ntopics = "{word}"'
        (folder / "aspects.toml").write_text(aspects, encoding="utf-8")
    return reader().version


def as_after_an_upgrade(database, lesson):
    with database.writing() as session:
        session.execute(update(LessonRow).values(read_by=None))
        for row in session.scalars(select(CommentRow).filter_by(lesson_id=lesson.id)):
            row.reading = row.reading | {"model_version": "old"}


def misread(database, receipt, review=None, **fields):
    with database.writing() as session:
        row = session.get_one(CommentRow, digest(receipt))
        row.reading, row.review = row.reading | fields, review


def figures(database, lesson):
    return read_score(database, lesson.id).model_dump(exclude={"received", "pending", "state"})


def test_the_guard_notices_reading_in_a_transaction_or_on_a_loop(database, misplaced_readings):
    async def on_a_loop():
        loaded.read(PRAISE)

    loaded = reader()
    for offence in (reader, lambda: loaded.read(PRAISE)):
        with database.writing_in_bulk():
            offence()
        assert misplaced_readings
        misplaced_readings.clear()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, on_a_loop()).result()
    assert misplaced_readings
    misplaced_readings.clear()


@on_both_back_ends
def test_until_a_lesson_has_closed_a_new_model_takes_over_and_is_not_mixed_in(database, lesson):
    say(database, lesson, *[PRAISE] * 6)
    before = figures(database, lesson)
    version = change_model(database)

    say(database, lesson, *[PRAISE] * 3)
    assert figures(database, lesson) == before
    catch_up(database)

    score = read_score(database, lesson.id)
    assert (score.count, score.model_version) == (6, version)
    assert [(each.aspect, each.positive) for each in score.aspects] == [("liking", 6)]


def test_requests_and_the_sweep_leave_rereading_to_one_bulk_call(database, lesson, send, readings):
    first, second, *_ = say(database, lesson, *[PRAISE] * 6)
    send(PRAISE, hold=True)
    change_model(database)
    readings.calls.clear()

    send(COMPLAINT)
    confirm(database, first, QUESTION)
    withdraw(database, second)
    sweep(database, utc_now() + timedelta(days=1))
    assert read_score(database, lesson.id).state == "closing"
    catch_up(database)
    catch_up(database)

    assert readings.calls == [[COMPLAINT], [QUESTION], [PRAISE] * 5]
    assert read_score(database, lesson.id).state == "closed"


def test_rereading_moves_no_figure_without_a_new_group(database, lesson):
    receipts = say(database, lesson, *[PRAISE] * 6)
    before = figures(database, lesson)
    for receipt in receipts:
        confirm(database, receipt, COMPLAINT)
    change_model(database)

    catch_up(database)

    assert figures(database, lesson) == before


def test_a_long_lesson_is_reread_in_parts_and_can_be_left_between_them(
    database, lesson, readings, monkeypatch
):
    monkeypatch.setattr(rereading, "CHARACTERS_AT_ONCE", 2 * len(PRAISE))
    say(database, lesson, *[PRAISE] * 5)
    version = change_model(database)
    close_lesson(database, lesson.id)
    readings.calls.clear()
    sweep(database)

    run_next(database)
    assert read_score(database, lesson.id).count == 0
    catch_up(database)

    score = read_score(database, lesson.id)
    assert list(map(len, readings.calls)) == [2, 2, 1]
    assert (score.count, score.model_version) == (5, version)


def test_a_correction_or_withdrawal_during_rereading_stands(database, lesson, readings):
    corrected, withdrawn = say(database, lesson, PRAISE, PRAISE)
    change_model(database)
    readings.meanwhile = lambda: (
        confirm(database, corrected, COMPLAINT),
        withdraw(database, withdrawn),
    )

    catch_up(database)

    assert read_receipt(database, corrected).comment.text == COMPLAINT
    with database.reading() as session:
        assert session.get_one(CommentRow, digest(withdrawn)).reading is None


def test_a_model_that_changes_during_rereading_is_the_one_that_counts(database, lesson, readings):
    say(database, lesson, *[PRAISE] * 3)
    passing = change_model(database)
    close_lesson(database, lesson.id)
    readings.meanwhile = lambda: change_model(database, "喜欢 爱听")

    catch_up(database)

    assert read_score(database, lesson.id).model_version == reader().version != passing


def test_a_comment_read_just_before_a_change_is_read_again(database, lesson, readings):
    readings.meanwhile = lambda: change_model(database)
    say(database, lesson, *[PRAISE] * 3)
    assert close_lesson(database, lesson.id).state == "closing"

    catch_up(database)

    assert read_score(database, lesson.id).model_version == reader().version


@pytest.mark.parametrize(("praises", "counted"), [(3, 4), (2, 0)])
def test_what_only_a_new_model_flags_is_referred_and_is_no_part_of_a_group(
    database, lesson, praises, counted
):
    receipt, *_ = say(database, lesson, HARASSMENT, *[PRAISE] * praises)
    misread(database, receipt, concerns=[])
    as_after_an_upgrade(database, lesson)

    catch_up(database)

    assert open_cases(database) == [[HARASSMENT]]
    assert read_receipt(database, receipt).referred
    assert close_lesson(database, lesson.id).count == counted


def test_a_referral_and_its_authors_choice_stand_whatever_a_new_model_says(database, lesson):
    referred, redirected, *_ = say(database, lesson, PRAISE, HARASSMENT, *[PRAISE] * 3)
    misread(database, referred, Review.REFERRED, concerns=["harassment"])
    confirm(database, redirected, audience="teacher")
    as_after_an_upgrade(database, lesson)

    catch_up(database)

    assert [read_receipt(database, each).referred for each in (referred, redirected)] == [
        True,
        False,
    ]
    assert close_lesson(database, lesson.id).model_version == reader().version


def test_a_running_service_rereads_and_closes_by_itself(database, lesson):
    say(database, lesson, *[PRAISE] * 3)
    as_after_an_upgrade(database, lesson)
    assert close_lesson(database, lesson.id).state == "closing"

    with background_work(database, Settings(), None):
        eventually(lambda: read_score(database, lesson.id).state == "closed")

    assert read_score(database, lesson.id).model_version == reader().version


def test_a_spoken_comment_is_read_with_and_without_hotwords_and_silence_never(
    database, lesson, send, readings
):
    save_vocabulary(database, COMMAND_LINE, lesson.course_id, "挠度")
    receipt = send(clip("praise_lab").path.read_bytes())
    send(silence(1))

    work_off(database, Scripted("老师把挠渡讲得很清楚"))

    assert read_receipt(database, receipt).comment.text == "老师把挠度讲得很清楚"
    assert readings.calls == [
        ["老师把挠度讲得很清楚"],
        ["老师把挠渡讲得很清楚"],
        ["老师把挠度讲得很清楚"],
    ]


def test_audio_that_staff_analyse_goes_through_the_workers(database):
    audio = clip("praise_lab").path.read_bytes()
    with ThreadPoolExecutor(1) as thread:
        request = thread.submit(analyze, database, Settings(), reader(), AUDIO_CHECKER, audio)
        eventually(lambda: work_off(database, Scripted(PRAISE)) or request.done())

    assert [comment.text for comment in request.result().comments] == [PRAISE]


def test_a_correction_stands_while_the_transcript_is_being_read(database, send, readings):
    receipt = send(clip("praise_lab").path.read_bytes())
    readings.meanwhile = lambda: confirm(database, receipt, COMPLAINT)

    work_off(database, Scripted(PRAISE))

    assert read_receipt(database, receipt).comment.text == COMPLAINT


def test_a_correction_with_no_receipt_is_not_read(database, readings):
    with pytest.raises(NotFound):
        confirm(database, "made up", PRAISE)

    assert readings.calls == []
