import threading
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from kesheng.classroom.comments import read_receipt
from kesheng.classroom.pipeline import jobs
from kesheng.classroom.pipeline.job_lanes import Lanes
from kesheng.speech.recognizer import Utterance
from kesheng.store.schema import JobKind, JobRow
from tests.classroom_helpers import PRAISE, Scripted, clip, free_jobs, run_next, upload_lecture


class Meeting:
    """A recogniser that waits a while for a second call to come beside the first."""

    def __init__(self, patience_s):
        self.barrier, self.met = threading.Barrier(2, timeout=patience_s), False

    def transcribe(self, _samples):
        try:
            self.barrier.wait()
            self.met = True
        except threading.BrokenBarrierError:
            pass
        return Utterance(PRAISE)


@pytest.mark.parametrize(("attempts", "patience_s", "met"), [(0, 60, True), (1, 1, False)])
def test_jobs_run_side_by_side_unless_one_was_tried_before(campus, send, attempts, patience_s, met):
    receipts = [send(clip(stem).path.read_bytes()) for stem in ("praise_lab", "question_exam")]
    run_next(campus)
    with campus.database.writing() as session:
        session.execute(update(JobRow).filter_by(kind=JobKind.CUT_COMMENT).values(turn=0))
    run_next(campus)
    _first, second = free_jobs(campus)
    with campus.database.writing() as session:
        session.execute(update(JobRow).filter_by(id=second.id).values(attempts=attempts))
    recognizer = Meeting(patience_s)
    lanes = Lanes(campus, recognizer, 2)
    for thread in [lanes.start_next(), lanes.start_next()]:
        thread.join()
    assert recognizer.met is met
    assert [read_receipt(campus, receipt).status for receipt in receipts] == ["done"] * 2


def test_a_failing_engine_rests_before_it_takes_another_job(campus, send, monkeypatch):
    send(clip("praise_lab").path.read_bytes())
    run_next(campus)
    rests_s = []
    monkeypatch.setattr(jobs, "time", SimpleNamespace(sleep=rests_s.append))
    Lanes(campus, Scripted(MemoryError()), 1).start_next().join()
    assert rests_s == [campus.settings.lease_seconds]


def test_a_resumed_cut_leaves_the_other_lanes_free(campus, lesson, monkeypatch):
    for _ in range(2):
        upload_lecture(campus, lesson.course_id, clip("praise_lab").path.read_bytes())
    run_next(campus, times=2)
    with campus.database.writing() as session:
        session.execute(update(JobRow).values(attempts=1))
    meeting = Meeting(patience_s=30)
    monkeypatch.setattr(jobs, "cut_lecture", lambda *_: meeting.transcribe(None))
    lanes = Lanes(campus, None, 2)
    for thread in [lanes.start_next(), lanes.start_next()]:
        thread.join()
    assert meeting.met
