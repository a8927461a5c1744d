from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from kesheng.errors import Conflict, NotFound
from kesheng.feedback import intake, joining
from kesheng.feedback.comments import withdraw
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.schema import utc_now
from tests.service_helpers import (
    COMPLAINT,
    PRAISE,
    bytes_on_disk,
    catch_up,
    clip,
    close_lesson,
    confirm,
    read_receipt,
    read_score,
    sweep,
    traces,
    waiting_jobs,
    work_off,
)


def test_simultaneous_retries_count_once(database, lesson, send):
    with ThreadPoolExecutor(8) as pool:
        receipts = set(pool.map(lambda _: send(PRAISE, idempotency_key="k"), range(16)))

    assert len(receipts) == 1
    assert read_score(database, lesson.id).received == 1


def test_two_students_who_chose_one_key_keep_their_own_comments(database, send):
    first, second = (send(text, idempotency_key="1") for text in (PRAISE, COMPLAINT))

    assert read_receipt(database, first).comment.text == PRAISE
    assert read_receipt(database, second).comment.text == COMPLAINT


def test_a_retry_after_closing_gets_its_receipt(database, lesson, send):
    receipt = send(PRAISE, idempotency_key="k")
    close_lesson(database, lesson.id)

    assert send(PRAISE, idempotency_key="k") == receipt


def test_a_late_retry_does_not_undo_a_withdrawal(database, send):
    withdraw(database, send(PRAISE, idempotency_key="k"))

    with pytest.raises(NotFound):
        read_receipt(database, send(PRAISE, idempotency_key="k"))


def test_a_held_comment_counts_as_corrected(database, lesson, send):
    send(PRAISE)
    send(PRAISE)
    receipt = send(PRAISE, hold=True)
    assert close_lesson(database, lesson.id).pending == 1

    assert confirm(database, receipt, COMPLAINT).comment.sentiment == "negative"

    catch_up(database)
    score = read_score(database, lesson.id)
    assert (score.state, score.sentiment.positive, score.sentiment.negative) == ("closed", 2, 1)
    with pytest.raises(Conflict):
        confirm(database, receipt, PRAISE)


def test_a_held_comment_counts_by_itself_after_a_while(database, send):
    receipt = send(PRAISE, hold=True)

    sweep(database, utc_now())
    assert read_receipt(database, receipt).held
    sweep(database, utc_now() + timedelta(seconds=Settings().hold_seconds))
    assert not read_receipt(database, receipt).held


def test_a_hold_set_by_a_fast_clock_ends_soon_after_the_clock_is_put_right(database, send):
    receipt, right_time = send(PRAISE, hold=True), utc_now() - timedelta(hours=8)

    sweep(database, right_time)
    assert read_receipt(database, receipt).held
    sweep(database, right_time + timedelta(seconds=Settings().hold_seconds))
    assert not read_receipt(database, receipt).held


@pytest.mark.parametrize(
    "erase", [withdraw, lambda database, receipt: confirm(database, receipt, PRAISE)]
)
def test_withdrawn_or_replaced_text_and_audio_leave_the_disk(database, send, erase):
    audio = clip("praise_clear").path.read_bytes()
    receipts = [send(COMPLAINT), send(audio)]
    before = bytes_on_disk(Settings().home)
    assert COMPLAINT.encode() in before
    assert traces(audio, before)

    for receipt in receipts:
        erase(database, receipt)

    after = bytes_on_disk(Settings().home)
    assert COMPLAINT.encode() not in after
    assert not traces(audio, after)
    work_off(database)
    assert not waiting_jobs(database)


def test_a_full_lesson_refuses_more(send, monkeypatch):
    monkeypatch.setattr(joining, "MAX_COMMENTS_PER_LESSON", 2)
    send(PRAISE)
    send(PRAISE)

    with pytest.raises(Conflict, match="full"):
        send(PRAISE)


def test_one_phone_cannot_fill_a_lesson(send, monkeypatch):
    monkeypatch.setattr(intake, "MAX_COMMENTS_PER_RESPONDENT", 1)
    send(PRAISE, Visitor(phone="one"))

    with pytest.raises(Conflict, match="One student"):
        send(PRAISE, Visitor(phone="one"))
    assert send(PRAISE, Visitor(phone="another"))
