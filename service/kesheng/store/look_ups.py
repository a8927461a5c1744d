"""The one-row queries behind a poll of a score, which is the commonest request."""

from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, select

from kesheng.store.database import Database
from kesheng.store.lesson_queries import IS_PENDING
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, LessonState, Purpose, TokenRow


class Token(NamedTuple):
    id: str
    name: str
    purpose: Purpose


class Tally(NamedTuple):
    """A lesson at one moment, with whose it is."""

    state: LessonState
    min_group: int
    snapshot: dict[str, Any] | None
    received: int
    pending: int
    teacher_id: str | None
    department: str


_TOKEN = select(TokenRow.id, TokenRow.name, TokenRow.purpose).where(
    TokenRow.digest == bindparam("digest"), TokenRow.expires_at.is_(None)
)
_RECEIVED = select(func.count()).where(CommentRow.lesson_id == LessonRow.id)
TALLY = (
    select(
        LessonRow.state,
        LessonRow.min_group,
        LessonRow.snapshot,
        _RECEIVED.scalar_subquery(),
        _RECEIVED.where(IS_PENDING).scalar_subquery(),
        CourseRow.teacher_id,
        CourseRow.department,
    )
    .join_from(LessonRow, CourseRow)
    .where(LessonRow.id == bindparam("lesson_id"))
)


def lasting_token(database: Database, digest: str) -> Token | None:
    """One that never expires, as a program's does not."""
    row = database.look_up(_TOKEN, digest=digest)
    return Token(*row) if row else None


def tally(database: Database, lesson_id: str) -> Tally | None:
    row = database.look_up(TALLY, lesson_id=lesson_id)
    return Tally(*row) if row else None
