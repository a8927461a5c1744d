"""A worker's claim on a job. It lapses when the worker dies, and the sweep queues the job again."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from kesheng.classroom.campus import Campus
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
            # Part of a comment can say the opposite of the whole, so all of it fails.
            log.error("Gave up on a recording after %d attempts.", job.attempts)
            finish_recording(campus, session, job.recording, None)
            return None
        # Counted now, because a job that crashes its worker never reports back.
        job.attempts += 1
        job.free_at = utc_now() + LEASE
        return job


@contextmanager
def renewing(campus: Campus, job_id: str) -> Iterator[None]:
    with in_background(partial(_renew, campus, job_id)):
        yield


def _renew(campus: Campus, job_id: str, stopping: threading.Event) -> None:
    deadline_s = time.monotonic() + HUNG_AFTER_S
    while not stopping.wait(RENEW_EVERY_S):
        if time.monotonic() > deadline_s:
            log.error("A job has hung for %d s. Ending its worker.", HUNG_AFTER_S)
            os._exit(1)  # native code cannot be interrupted any other way
        with suppress(Unavailable), campus.database.writing() as session:
            if job := session.get(JobRow, job_id):
                job.free_at = utc_now() + LEASE
