"""Deferring jobs, to whichever queue goes with the database."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, Subquery, select
from sqlalchemy.orm import Session

from kesheng.jobs.job import Kind, Queue
from kesheng.jobs.table_queue import TableQueue
from kesheng.store.database import Database
from kesheng.store.locks import is_postgres
from kesheng.store.postgres import PostgresDatabase


def defer(session: Session, kind: Kind, *subjects: str, turn: int = 0) -> None:
    """Add a job for each subject. It commits with the session's other changes, or not at all.

    A subject is a random id that says nothing of its author, so never a receipt's digest.
    """
    if subjects:
        _queue_of(session).add(session, kind.name, subjects, kind.place(turn))


def defer_missing(database: Database, kind: Kind, wanted: Select[str, Any]) -> None:
    """`wanted` selects subjects and their turns. Add a job for each that has none of this kind."""
    with database.reading() as session:
        if not (turns := dict(session.execute(wanted).all())):
            return
        jobs = unfinished(session)
        queued = set(session.scalars(select(jobs.c.subject).where(jobs.c.kind == kind.name)))
    for subject in turns.keys() - queued:
        with database.writing_in_bulk() as session:
            defer(session, kind, subject, turn=turns[subject])


def unfinished(session: Session) -> Subquery:
    """Select the waiting and running jobs' `kind`, `subject`, `attempts` and `deferred_at`."""
    return _queue_of(session).unfinished()


def open_queue(database: Database, kinds: Collection[str]) -> Queue:
    if isinstance(database, PostgresDatabase):
        from kesheng.jobs.procrastinate_queue import ProcrastinateQueue

        return ProcrastinateQueue(database, kinds)
    return TableQueue(database, kinds)


def _queue_of(session: Session) -> type[Queue]:
    if is_postgres(session):
        from kesheng.jobs.procrastinate_queue import ProcrastinateQueue  # one machine has no need

        return ProcrastinateQueue
    return TableQueue
