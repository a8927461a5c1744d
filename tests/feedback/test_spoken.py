import os
import sys

import pytest
from kesheng.samples import lecture
from sqlalchemy import select

from kesheng.feedback.comments import withdraw
from kesheng.processes import NICENESS
from kesheng.speech.recognizer import Utterance
from kesheng.store.speech_schema import SegmentRow
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    Scripted,
    Worker,
    bytes_stored,
    clip,
    lapse_leases,
    read_receipt,
    read_score,
    run_next,
    silence,
    traces,
    waiting_jobs,
    work_off,
)

pytestmark = on_both_back_ends

AUDIO = clip("complaint_pace").path.read_bytes()


class Interrupted:
    """A recogniser during whose work something happens."""

    def __init__(self, interruption):
        self.interruption = interruption

    def transcribe(self, samples):
        self.interruption()
        return Utterance("讲得太快了")


def test_a_spoken_comment_is_read_and_its_voice_erased(database, send, whisper):
    receipt = send(AUDIO)
    assert read_receipt(database, receipt).status == "pending"
    run_next(database)
    with database.reading() as session:
        speech = b"".join(session.scalars(select(SegmentRow.pcm16)))
    assert traces(speech, bytes_stored(database))

    work_off(database, whisper)

    comment = read_receipt(database, receipt).comment
    assert "太快" in comment.text
    assert comment.sentiment == "negative"
    on_disk = bytes_stored(database)
    assert (traces(AUDIO, on_disk), traces(speech, on_disk)) == (0, 0)


def test_segments_finished_in_any_order_are_joined_in_order(database, send):
    receipt = send(lecture().path.read_bytes())
    run_next(database)
    engine = Scripted("再见", *["然后"] * (len(waiting_jobs(database)) - 2), "开始")
    with Worker(database, engine) as worker:
        in_order_spoken = list(iter(worker.take, None))
        assert len(in_order_spoken) > 2

        for job in reversed(in_order_spoken):
            worker.run(job)
        worker.run_next()

    text = read_receipt(database, receipt).comment.text
    assert text.index("开始") < text.index("然后") < text.index("再见")


def test_silence_is_no_comment(database, lesson, send):
    receipt = send(silence(3))

    work_off(database, None)

    view = read_receipt(database, receipt)
    assert (view.status, view.comment) == ("no_speech", None)
    assert read_score(database, lesson.id).pending == 0


def test_a_job_that_two_workers_finish_counts_once(database, send):
    receipt = send(AUDIO)

    def another_worker_overtakes():
        lapse_leases(database)
        work_off(database, Scripted("讲得太快了"))

    work_off(database, Interrupted(another_worker_overtakes))

    assert read_receipt(database, receipt).comment.text.count("太快") == 1


def test_a_withdrawal_during_recognition_holds(database, send):
    receipt = send(AUDIO)

    work_off(database, Interrupted(lambda: withdraw(database, receipt)))

    assert "太快".encode() not in bytes_stored(database)


def test_a_clip_that_always_breaks_the_engine_fails_visibly(database, lesson, send):
    receipt = send(AUDIO)
    broken = Interrupted(lambda: 1 / 0)

    work_off(database, broken)

    assert read_receipt(database, receipt).status == "failed"
    assert read_score(database, lesson.id).pending == 0
    assert not traces(AUDIO, bytes_stored(database))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, a process has one priority")
def test_recognition_gives_way_to_pages_but_saving_its_result_does_not(database, send, monkeypatch):
    monkeypatch.setattr(os, "setpriority", sys.modules["posix"].setpriority)  # see equal_priority
    usual, heard_at = os.nice(0), []
    send(AUDIO)

    work_off(database, Interrupted(lambda: heard_at.append(os.nice(0))))

    assert set(heard_at) == {max(usual, NICENESS)}
    assert os.nice(0) == usual  # of the thread that held the write lock
