from datetime import timedelta

import pytest
from kesheng.samples import lecture
from sqlalchemy import select

from kesheng.classroom.comments import read_receipt, withdraw
from kesheng.classroom.pipeline import leases
from kesheng.classroom.pipeline.jobs import run_job
from kesheng.classroom.sweep import sweep
from kesheng.store.schema import SegmentRow, utc_now
from tests.classroom_helpers import (
    bytes_on_disk,
    clip,
    free_job_ids,
    lapse_leases,
    read_score,
    silence,
    traces,
    work_off,
)

AUDIO = clip("complaint_pace").path.read_bytes()


class Interrupted:
    """The real recogniser, with something happening while it works."""

    def __init__(self, recognizer, interruption):
        self.recognizer, self.interruption = recognizer, interruption

    def transcribe(self, samples):
        self.interruption()
        return self.recognizer.transcribe(samples)


def cut(campus):
    (job_id,) = free_job_ids(campus)
    run_job(campus, None, job_id)


def test_a_spoken_comment_is_read_and_its_voice_erased(campus, send, whisper):
    receipt = send(AUDIO)
    assert read_receipt(campus, receipt).status == "pending"
    cut(campus)
    with campus.database.reading() as session:
        speech = b"".join(session.scalars(select(SegmentRow.pcm16)))
    assert traces(speech, bytes_on_disk(campus.settings.home))

    work_off(campus, whisper)

    comment = read_receipt(campus, receipt).comment
    assert "太快" in comment.text
    assert comment.sentiment == "negative"
    on_disk = bytes_on_disk(campus.settings.home)
    assert (traces(AUDIO, on_disk), traces(speech, on_disk)) == (0, 0)


def test_segments_finished_in_any_order_are_joined_in_order(campus, send, whisper):
    receipt = send(lecture().path.read_bytes())
    cut(campus)
    job_ids = free_job_ids(campus)
    assert len(job_ids) > 2

    for job_id in reversed(job_ids):
        run_job(campus, whisper, job_id)

    text = read_receipt(campus, receipt).comment.text
    assert text.index("开始") < text.index("汽车") < text.index("再见")


def test_silence_is_no_comment(campus, lesson, send, whisper):
    receipt = send(silence(3))

    work_off(campus, whisper)

    view = read_receipt(campus, receipt)
    assert (view.status, view.comment) == ("no_speech", None)
    assert read_score(campus, lesson.id).pending == 0


def test_a_job_that_two_workers_finish_counts_once(campus, send, whisper):
    receipt = send(AUDIO)

    def another_worker_overtakes():
        lapse_leases(campus)
        work_off(campus, whisper)

    work_off(campus, Interrupted(whisper, another_worker_overtakes))

    assert read_receipt(campus, receipt).comment.text.count("太快") == 1


def test_a_withdrawal_during_recognition_holds(campus, send, whisper):
    receipt = send(AUDIO)

    work_off(campus, Interrupted(whisper, lambda: withdraw(campus, receipt)))

    assert "太快".encode() not in bytes_on_disk(campus.settings.home)


def test_a_clip_that_always_breaks_the_engine_fails_visibly(campus, lesson, send, whisper):
    receipt = send(AUDIO)
    broken = Interrupted(whisper, lambda: 1 / 0)
    cut(campus)
    job_id = free_job_ids(campus)[0]

    for _ in range(leases.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            run_job(campus, broken, job_id)
        lapse_leases(campus)
    run_job(campus, broken, job_id)

    assert read_receipt(campus, receipt).status == "failed"
    assert read_score(campus, lesson.id).pending == 0
    assert not traces(AUDIO, bytes_on_disk(campus.settings.home))


def test_the_sweep_queues_a_job_again_only_when_its_lease_has_lapsed(campus, send, monkeypatch):
    with monkeypatch.context() as lost_task:
        lost_task.setattr(campus.queue, "push", lambda jobs: None)
        send(AUDIO)
    (job_id,) = free_job_ids(campus)
    assert leases.take_lease(campus, job_id)
    assert leases.take_lease(campus, job_id) is None

    sweep(campus, utc_now())
    assert campus.queue.queued_job_ids() == set()
    sweep(campus, utc_now() + leases.LEASE + timedelta(seconds=1))
    assert campus.queue.queued_job_ids() == {job_id}
