from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from kesheng.classroom import intake
from kesheng.classroom.comments import confirm, read_receipt, withdraw
from kesheng.classroom.sweep import sweep
from kesheng.errors import Conflict, NotFound
from kesheng.store.schema import utc_now
from tests.classroom_helpers import (
    COMPLAINT,
    PRAISE,
    bytes_on_disk,
    clip,
    close_lesson,
    free_jobs,
    read_score,
    traces,
)


def test_simultaneous_retries_count_once(campus, lesson, send):
    with ThreadPoolExecutor(8) as pool:
        receipts = set(pool.map(lambda _: send(PRAISE, idempotency_key="k"), range(16)))

    assert len(receipts) == 1
    assert read_score(campus, lesson.id).received == 1


def test_two_students_who_chose_one_key_keep_their_own_comments(campus, send):
    first, second = (send(text, idempotency_key="1") for text in (PRAISE, COMPLAINT))

    assert read_receipt(campus, first).comment.text == PRAISE
    assert read_receipt(campus, second).comment.text == COMPLAINT


def test_a_retry_after_closing_gets_its_receipt(campus, lesson, send):
    receipt = send(PRAISE, idempotency_key="k")
    close_lesson(campus, lesson.id)

    assert send(PRAISE, idempotency_key="k") == receipt


def test_a_late_retry_does_not_undo_a_withdrawal(campus, send):
    withdraw(campus, send(PRAISE, idempotency_key="k"))

    with pytest.raises(NotFound):
        read_receipt(campus, send(PRAISE, idempotency_key="k"))


def test_a_held_comment_counts_as_corrected(campus, lesson, send):
    send(PRAISE)
    send(PRAISE)
    receipt = send(PRAISE, hold=True)
    assert close_lesson(campus, lesson.id).pending == 1

    assert confirm(campus, receipt, COMPLAINT).comment.sentiment == "negative"

    score = read_score(campus, lesson.id)
    assert (score.state, score.sentiment.positive, score.sentiment.negative) == ("closed", 2, 1)
    with pytest.raises(Conflict):
        confirm(campus, receipt, PRAISE)


def test_a_held_comment_counts_by_itself_after_a_while(campus, send):
    receipt = send(PRAISE, hold=True)

    sweep(campus, utc_now())
    assert read_receipt(campus, receipt).held
    sweep(campus, utc_now() + timedelta(seconds=campus.settings.hold_seconds))
    assert not read_receipt(campus, receipt).held


@pytest.mark.parametrize(
    "erase", [withdraw, lambda campus, receipt: confirm(campus, receipt, PRAISE)]
)
def test_withdrawn_or_replaced_text_and_audio_leave_the_disk(campus, send, erase):
    audio = clip("praise_clear").path.read_bytes()
    receipts = [send(COMPLAINT), send(audio)]
    before = bytes_on_disk(campus.settings.home)
    assert COMPLAINT.encode() in before
    assert traces(audio, before)

    for receipt in receipts:
        erase(campus, receipt)

    after = bytes_on_disk(campus.settings.home)
    assert COMPLAINT.encode() not in after
    assert not traces(audio, after)
    assert not free_jobs(campus)


def test_a_full_lesson_refuses_more(send, monkeypatch):
    monkeypatch.setattr(intake, "MAX_COMMENTS_PER_LESSON", 2)
    send(PRAISE)
    send(PRAISE)

    with pytest.raises(Conflict, match="full"):
        send(PRAISE)


def test_one_phone_cannot_fill_a_lesson(send, monkeypatch):
    monkeypatch.setattr(intake, "MAX_COMMENTS_PER_RESPONDENT", 1)
    send(PRAISE, phone="one")

    with pytest.raises(Conflict, match="One student"):
        send(PRAISE, phone="one")
    assert send(PRAISE, phone="another")
