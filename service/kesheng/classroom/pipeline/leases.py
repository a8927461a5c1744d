"""A worker's claim on a job. It lapses when the worker dies, and the job is then free again."""

import logging
import os
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline import lecture_results
from kesheng.classroom.pipeline.processes import in_background
from kesheng.classroom.pipeline.recordings import finish_recording
from kesheng.opinion.reader import OpinionReader
from kesheng.store import job_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import JobKind, JobRow, utc_now

log = logging.getLogger(__name__)

RENEWALS_PER_LEASE = 5
MAX_ATTEMPTS = 5
HUNG_AFTER_S = 600


def take_next_lease(
    campus: Campus, kinds: Collection[JobKind], *, untried: bool = False
) -> JobRow | None:
    """On the job whose turn it is. Any before it that have had all their attempts now fail."""
    while True:
        reader = campus.reader()
        with campus.database.writing() as session:
            job = job_queries.next_job(session, utc_now(), kinds, untried=untried)
            if job is None:
                return None
            if job.attempts < MAX_ATTEMPTS:
                # Counted now, because a job that crashes its worker never reports back.
                job.attempts += 1
                _extend(campus, job)
                return job
            _give_up(campus, reader, session, job)
        campus.database.scrub()


def _extend(campus: Campus, job: JobRow) -> None:
    job.free_at = utc_now() + timedelta(seconds=campus.settings.lease_seconds)


def _give_up(campus: Campus, reader: OpinionReader, session: Session, job: JobRow) -> None:
    log.error("Gave up on a job after %d attempts.", job.attempts)
    if lecture := job.recording.lecture:
        lecture_results.give_up(session, job, lecture)
    else:  # part of a comment can say the opposite of the whole, so all of it fails
        finish_recording(campus, reader, session, job.recording, None)


class Lease:
    def __init__(self, campus: Campus, job_id: str) -> None:
        self._campus, self._database = campus, campus.database
        self._job_id = job_id
        self._renew_every_s = campus.settings.lease_seconds / RENEWALS_PER_LEASE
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

    def excuse(self) -> None:
        """The database failed, which is no fault of the job's either."""
        self._count_attempts(-1)

    def keep_renewing(self, stopping: threading.Event) -> None:
        while not stopping.wait(self._renew_every_s):
            if time.monotonic() > self._deadline_s:
                log.error("A job has hung for %d s. Ending its worker.", HUNG_AFTER_S)
                os._exit(1)  # native code cannot be interrupted any other way
            with suppress(DatabaseUnavailable), self._database.writing() as session:
                if job := session.get(JobRow, self._job_id):
                    _extend(self._campus, job)

    def _count_attempts(self, change: int) -> None:
        """However long the database is away."""
        while True:
            try:
                with self._database.writing() as session:
                    if job := session.get(JobRow, self._job_id):
                        job.attempts = max(0, job.attempts + change)
                return
            except DatabaseUnavailable:
                self.note_progress()
                time.sleep(self._renew_every_s)


@contextmanager
def renewing(campus: Campus, job_id: str) -> Iterator[Lease]:
    lease = Lease(campus, job_id)
    with in_background(lease.keep_renewing):
        yield lease
