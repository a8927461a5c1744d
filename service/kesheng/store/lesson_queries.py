"""Queries on lessons and their comments."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, func, or_, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import REFERRALS, CommentRow, LessonRow, LessonState, Mark, Status

# It waits for the recogniser or for its author's confirmation.
IS_PENDING = or_(CommentRow.status == Status.PENDING, CommentRow.held)


class UnclosedLesson(NamedTuple):
    id: str
    state: LessonState
    read_by: str | None


def is_settled(comment: type[CommentRow]) -> ColumnElement[bool]:
    """It may count. A referred one never does, or subtraction would reveal it."""
    not_referred = or_(comment.review.is_(None), comment.review.not_in(REFERRALS))
    return and_(comment.status == Status.DONE, ~comment.held, ~comment.withdrawn, not_referred)


def lesson_by_code(session: Session, join_code: str) -> LessonRow | None:
    return session.scalar(select(LessonRow).filter_by(join_code=join_code))


def unclosed_lessons(session: Session) -> list[UnclosedLesson]:
    query = select(LessonRow.id, LessonRow.state, LessonRow.read_by)
    query = query.where(LessonRow.state.in_((LessonState.OPEN, LessonState.CLOSING)))
    return [UnclosedLesson(*row) for row in session.execute(query)]


def count_received(session: Session, lesson_id: str) -> int:
    return session.scalars(select(func.count()).where(CommentRow.lesson_id == lesson_id)).one()


def count_pending(session: Session, lesson_id: str) -> int:
    query = select(func.count()).where(CommentRow.lesson_id == lesson_id, IS_PENDING)
    return session.scalars(query).one()


def has_untranscribed(session: Session, lesson_id: str) -> bool:
    query = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id, status=Status.PENDING)
    return session.scalar(query.limit(1)) is not None


def count_sent_by(session: Session, lesson_id: str, respondent: str) -> int:
    query = select(func.count()).select_from(CommentRow)
    return session.scalars(query.filter_by(lesson_id=lesson_id, respondent=respondent)).one()


def settled_comments(session: Session, lesson_id: str, *, released: bool) -> Sequence[CommentRow]:
    """In random order."""
    query = select(CommentRow).filter_by(lesson_id=lesson_id, released=released)
    query = query.where(is_settled(CommentRow)).order_by(CommentRow.receipt_digest)
    return session.scalars(query).all()


def erase_lesson(session: Session, lesson: LessonRow) -> None:
    session.execute(delete(CommentRow).filter_by(lesson_id=lesson.id))
    session.delete(lesson)


def unlink_respondents(session: Session, lesson_id: str) -> None:
    session.execute(update(CommentRow).filter_by(lesson_id=lesson_id).values(respondent=None))


def all_comments(session: Session, lesson_id: str) -> Sequence[CommentRow]:
    return session.scalars(select(CommentRow).filter_by(lesson_id=lesson_id)).all()


def lessons_of(session: Session, course_id: str) -> Sequence[LessonRow]:
    query = select(LessonRow).filter_by(course_id=course_id).order_by(LessonRow.opened_at)
    return session.scalars(query).all()


def accepted_marks(session: Session) -> Sequence[CommentRow]:
    return session.scalars(select(CommentRow).filter_by(mark=Mark.ACCEPTED)).all()
