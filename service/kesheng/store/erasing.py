"""Deleting rows that have fallen due, without taking the write lock when none has."""

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import InstrumentedAttribute

from kesheng.store.database import Database


def erase_some(
    database: Database, key: InstrumentedAttribute[str], is_due: ColumnElement[bool], limit: int
) -> None:
    """Delete up to `limit` rows of the key's table, if they are still due by then."""
    with database.reading() as session:
        keys = session.scalars(select(key).where(is_due).limit(limit)).all()
    if keys:
        with database.writing_in_bulk() as session:
            session.execute(delete(key.class_).where(key.in_(keys), is_due))
