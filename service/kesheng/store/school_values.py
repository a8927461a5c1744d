"""Small documents that every machine shares, each stored under the name of its class."""

from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy.orm import Session

from kesheng.store.locks import lock_name
from kesheng.store.schema import SchoolValueRow

Value = TypeVar("Value", bound=BaseModel)


def load(session: Session, kind: type[Value]) -> Value:
    """Return what was saved, or else the defaults. A write transaction locks it."""
    if session.info.get("writes"):
        lock_name(session, kind.__name__)
    return peek(session, kind)


def peek(session: Session, kind: type[Value]) -> Value:
    """Return it with no lock, for a writer that will not change it."""
    row = session.get(SchoolValueRow, kind.__name__, populate_existing=True)
    return kind.model_validate(row.value if row else {})


def save(session: Session, value: BaseModel) -> None:
    name = type(value).__name__
    lock_name(session, name)
    session.merge(SchoolValueRow(name=name, value=value.model_dump(mode="json")))
