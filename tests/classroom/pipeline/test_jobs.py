import os
import sys

import pytest
from kesheng.samples import lecture
from sqlalchemy import select

from kesheng.classroom.comments import read_receipt, withdraw
from kesheng.classroom.pipeline import leases
from kesheng.classroom.pipeline.jobs import run_leased
from kesheng.classroom.pipeline.processes import NICENESS
from kesheng.speech.recognizer import Utterance
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import COMMENT_JOBS, SegmentRow
from tests.classroom_helpers import (
    Scripted,
    bytes_stored,
    clip,
    free_jobs,
    lapse_leases,
    read_score,
    run_next,
    silence,
    traces,
    work_off,
)
from tests.servers import on_both_back_ends

pytestmark = on_both_back_ends

AUDIO = clip("complaint_pace").path.read_bytes()


class Interrupted:
    """A recogniser during whose work something happens."""

    def __init__(self, interruption):
        self.interruption = interruption

    def transcribe(self, samples):
        self.interruption()
        return Utterance("讲得太快了")


def test_a_spoken_comment_is_read_and_its_voice_erased(campus, send, whisper):
    receipt = send(AUDIO)
    assert read_receipt(campus, receipt).status == "pending"
    run_next(campus)
    with campus.database.reading() as session:
        speech = b"".join(session.scalars(select(SegmentRow.pcm16)))
    assert traces(speech, bytes_stored(campus))

    work_off(campus, whisper)

    comment = read_receipt(campus, receipt).comment
    assert "太快" in comment.text
    assert comment.sentiment == "negative"
    on_disk = bytes_stored(campus)
    assert (traces(AUDIO, on_disk), traces(speech, on_disk)) == (0, 0)


def test_segments_finished_in_any_order_are_joined_in_order(campus, send):
    receipt = send(lecture().path.read_bytes())
    run_next(campus)
    leased = [leases.take_next_lease(campus, COMMENT_JOBS) for _ in free_jobs(campus)]
    assert len(leased) > 2

    with campus.database.reading() as session:
        leased.sort(key=lambda job: session.get_one(SegmentRow, job.segment_id).start_s)
    words = ["开始", *["然后"] * (len(leased) - 2), "再见"]

    for job, word in reversed(list(zip(leased, words, strict=True))):
        run_leased(campus, Scripted(word), job)

    text = read_receipt(campus, receipt).comment.text
    assert text.index("开始") < text.index("然后") < text.index("再见")


def test_silence_is_no_comment(campus, lesson, send):
    receipt = send(silence(3))

    work_off(campus, None)

    view = read_receipt(campus, receipt)
    assert (view.status, view.comment) == ("no_speech", None)
    assert read_score(campus, lesson.id).pending == 0


def test_a_job_that_two_workers_finish_counts_once(campus, send):
    receipt = send(AUDIO)

    def another_worker_overtakes():
        lapse_leases(campus)
        work_off(campus, Scripted("讲得太快了"))

    work_off(campus, Interrupted(another_worker_overtakes))

    assert read_receipt(campus, receipt).comment.text.count("太快") == 1


def test_a_withdrawal_during_recognition_holds(campus, send):
    receipt = send(AUDIO)

    work_off(campus, Interrupted(lambda: withdraw(campus, receipt)))

    assert "太快".encode() not in bytes_stored(campus)


def test_a_clip_that_always_breaks_the_engine_fails_visibly(campus, lesson, send):
    receipt = send(AUDIO)
    broken = Interrupted(lambda: 1 / 0)
    run_next(campus)

    for _ in range(leases.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            run_next(campus, broken)
        lapse_leases(campus)
    run_next(campus, broken)

    assert read_receipt(campus, receipt).status == "failed"
    assert read_score(campus, lesson.id).pending == 0
    assert not traces(AUDIO, bytes_stored(campus))


def test_a_job_is_free_again_only_when_its_lease_has_lapsed(campus, send):
    send(AUDIO)
    job = leases.take_next_lease(campus, COMMENT_JOBS)
    assert leases.take_next_lease(campus, COMMENT_JOBS) is None

    lapse_leases(campus)

    assert leases.take_next_lease(campus, COMMENT_JOBS).id == job.id


def test_a_failure_of_the_database_costs_no_attempt(campus, send):
    send(AUDIO)
    run_next(campus)

    run_next(campus, Scripted(DatabaseUnavailable()))

    lapse_leases(campus)
    assert {job.attempts for job in free_jobs(campus)} == {0}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, a process has one priority")
def test_recognition_gives_way_to_pages_but_saving_its_result_does_not(campus, send, monkeypatch):
    monkeypatch.setattr(os, "setpriority", sys.modules["posix"].setpriority)  # see equal_priority
    usual, heard_at = os.nice(0), []
    send(AUDIO)

    work_off(campus, Interrupted(lambda: heard_at.append(os.nice(0))))

    assert set(heard_at) == {max(usual, NICENESS)}
    assert os.nice(0) == usual  # of the thread that held the write lock
