"""The queue of one machine: a table in SQLite, which needs no server."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, Subquery, delete, insert, select, update
from sqlalchemy.orm import Session

from kesheng.jobs.job import Job, Queue
from kesheng.store.database import Database
from kesheng.store.job_schema import JobRow
from kesheng.store.schema import utc_now


class TableQueue(Queue):
    poll_s = 0.2

    def __init__(self, database: Database, kinds: Collection[str]) -> None:
        super().__init__(kinds)
        self._database = database
        self._taken: set[Job] = set()
        free = select(JobRow).where(JobRow.renewed_at.is_(None), JobRow.kind.in_(self.kinds))
        self._first_free = free.order_by(JobRow.place, JobRow.id).limit(1)

    @staticmethod
    def add(session: Session, kind: str, subjects: Sequence[str], place: int) -> None:
        rows = [{"kind": kind, "subject": subject, "place": place} for subject in subjects]
        session.execute(insert(JobRow), rows)

    @staticmethod
    def unfinished() -> Subquery:
        return select(JobRow.kind, JobRow.subject, JobRow.attempts, JobRow.deferred_at).subquery()

    def take(self) -> Job | None:
        with self._database.reading() as session:
            if session.scalar(self._first_free) is None:
                return None  # as it mostly is, with no turn taken from a writer
        with self._database.writing() as session:
            if (row := session.scalar(self._first_free)) is None:
                return None
            row.renewed_at = utc_now()
        self._taken.add(job := Job(row.id, row.kind, row.subject, row.attempts))
        return job

    def finish(self, job: Job) -> None:
        with self._database.writing() as session:
            session.execute(delete(JobRow).filter_by(id=job.id))
        self._taken.discard(job)

    def retry(self, job: Job) -> None:
        # With more attempts it has been retried already, and may be another worker's by now.
        self._retry((JobRow.id == job.id) & (JobRow.attempts == job.failed_attempts))
        self._taken.discard(job)

    def renew_leases(self) -> None:
        if ids := [job.id for job in self._taken.copy()]:
            leased = update(JobRow).where(JobRow.id.in_(ids), JobRow.renewed_at.is_not(None))
            with self._database.writing() as session:
                session.execute(leased.values(renewed_at=utc_now()))

    def retry_stalled(self, lease_s: float) -> None:
        now, lease = utc_now(), timedelta(seconds=lease_s)
        self._retry((JobRow.renewed_at < now - lease) | (JobRow.renewed_at > now + lease))

    def _retry(self, chosen: ColumnElement[bool]) -> None:
        with self._database.writing() as session:
            session.execute(
                update(JobRow).where(chosen).values(renewed_at=None, attempts=JobRow.attempts + 1)
            )
