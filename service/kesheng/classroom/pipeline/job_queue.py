"""Tells workers which jobs to try. The database is the truth: this may lose or repeat a task."""

import logging
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path

from huey import SqliteHuey

from kesheng.store.schema import JobKind, JobRow

log = logging.getLogger(__name__)

IDLE_POLL_S = 0.1


class JobQueue:
    def __init__(self, path: Path) -> None:
        self._huey = SqliteHuey("kesheng", filename=str(path), results=False, timeout=30)
        self._task = self._huey.task(name="job")(self._run)
        self._run_job: Callable[[str], None]

    def push(self, jobs: Iterable[JobRow]) -> None:
        try:
            for job in jobs:
                self._task(job.id, priority=max(JobKind) - job.kind)
        except sqlite3.Error as error:
            log.warning("A job could not be queued (%s). The sweep will try again.", error)

    def queued_job_ids(self) -> set[str]:
        return {task.args[0] for task in self._huey.pending()}

    def consume(self, run_job: Callable[[str], None], lanes: int) -> None:
        """Run so many jobs at a time, until the process ends."""
        self._run_job = run_job
        self._huey.create_consumer(workers=lanes, periodic=False, max_delay=IDLE_POLL_S).run()

    def close(self) -> None:
        self._huey.storage.close()

    def _run(self, job_id: str) -> None:
        self._run_job(job_id)
