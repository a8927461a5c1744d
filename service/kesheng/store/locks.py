"""What keeps writers apart on PostgreSQL. On SQLite they take turns, so these lock nothing.

Against deadlock, a transaction takes its locks in this order: a task, a name, a questionnaire, its
poll, a lesson, its term's model, a comment, a case, a course, an observation, a lecture or an
analysis, a recording.
"""

from typing import TypeVar

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.store.schema import Row

AnyRow = TypeVar("AnyRow", bound=Row)


def is_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def get_row(session: Session, table: type[AnyRow], key: str) -> AnyRow | None:
    """In a write transaction, wait for the row's last writer, and lock it until the end."""
    if not (session.info.get("writes") and is_postgres(session)):
        return session.get(table, key)
    # FOR NO KEY UPDATE, which lets others go on adding rows that refer to this one.
    lock = {"of": table, "key_share": True}
    return session.get(table, key, with_for_update=lock, populate_existing=True)


def lock_name(session: Session, name: str) -> None:
    """Lock what has no row yet, such as a username, until the transaction ends."""
    if is_postgres(session):
        session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))
