"""A worker's claim on a job. It lapses when the worker dies, and the sweep queues the job again."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline import lecture_results
from kesheng.classroom.pipeline.processes import in_background
from kesheng.classroom.pipeline.recordings import finish_recording
from kesheng.errors import Unavailable
from kesheng.store.schema import JobRow, utc_now

log = logging.getLogger(__name__)

# Short, so that work resumes soon after a crash. A living worker keeps renewing it.
LEASE = timedelta(seconds=10)
RENEW_EVERY_S = 2.0
MAX_ATTEMPTS = 5
HUNG_AFTER_S = 600


def take_lease(campus: Campus, job_id: str) -> JobRow | None:
    """None if the job is finished, is another worker's, or has now failed for good."""
    with campus.database.writing() as session:
        job = session.get(JobRow, job_id)
        if job is None or job.free_at > utc_now():
            return None
        if job.attempts >= MAX_ATTEMPTS:
            log.error("Gave up on a job after %d attempts.", job.attempts)
            if lecture := job.recording.lecture:
                lecture_results.give_up(session, job, lecture)
            else:  # part of a comment can say the opposite of the whole, so all of it fails
                finish_recording(campus, session, job.recording, None)
            return None
        # Counted now, because a job that crashes its worker never reports back.
        job.attempts += 1
        job.free_at = utc_now() + LEASE
        return job


class Lease:
    def __init__(self, campus: Campus, job_id: str) -> None:
        self._database = campus.database
        self._job_id = job_id
        self.note_progress()

    def note_progress(self) -> None:
        """A job that takes long says now and then that it has not hung."""
        self._deadline_s = time.monotonic() + HUNG_AFTER_S

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """While the worker runs another job, a crash is no fault of this one."""
        self._count_attempts(-1)
        yield
        self._count_attempts(+1)
        self.note_progress()

    def keep_renewing(self, stopping: threading.Event) -> None:
        while not stopping.wait(RENEW_EVERY_S):
            if time.monotonic() > self._deadline_s:
                log.error("A job has hung for %d s. Ending its worker.", HUNG_AFTER_S)
                os._exit(1)  # native code cannot be interrupted any other way
            with suppress(Unavailable), self._database.writing() as session:
                if job := session.get(JobRow, self._job_id):
                    job.free_at = utc_now() + LEASE

    def _count_attempts(self, change: int) -> None:
        with self._database.writing() as session:
            if job := session.get(JobRow, self._job_id):
                job.attempts += change


@contextmanager
def renewing(campus: Campus, job_id: str) -> Iterator[Lease]:
    lease = Lease(campus, job_id)
    with in_background(lease.keep_renewing):
        yield lease
