"""Queries on lessons and their comments."""

from collections.abc import Sequence

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    REFERRALS,
    CommentRow,
    LessonRow,
    Mark,
    Review,
    Status,
)


def lesson_by_code(session: Session, join_code: str) -> LessonRow | None:
    return session.scalar(select(LessonRow).filter_by(join_code=join_code))


def count_received(session: Session, lesson_id: str) -> int:
    return session.scalars(select(func.count()).where(CommentRow.lesson_id == lesson_id)).one()


def count_pending(session: Session, lesson_id: str) -> int:
    """Comments that wait for the recogniser or for their author's confirmation."""
    unsettled = or_(CommentRow.status == Status.PENDING, CommentRow.held)
    query = select(func.count()).where(CommentRow.lesson_id == lesson_id, unsettled)
    return session.scalars(query).one()


def has_untranscribed(session: Session, lesson_id: str) -> bool:
    query = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id, status=Status.PENDING)
    return session.scalar(query.limit(1)) is not None


def count_sent_by(session: Session, lesson_id: str, respondent: str) -> int:
    query = select(func.count()).select_from(CommentRow)
    return session.scalars(query.filter_by(lesson_id=lesson_id, respondent=respondent)).one()


def settled_comments(session: Session, lesson_id: str, *, released: bool) -> Sequence[CommentRow]:
    """In random order. Referred ones are left out, or subtraction would reveal them."""
    query = select(CommentRow).filter_by(
        lesson_id=lesson_id, status=Status.DONE, held=False, withdrawn=False, released=released
    )
    not_referred = or_(CommentRow.review.is_(None), CommentRow.review.not_in(REFERRALS))
    return session.scalars(query.where(not_referred).order_by(CommentRow.receipt_digest)).all()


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


def comments_for_officers(session: Session) -> Sequence[CommentRow]:
    flagged = CommentRow.review.in_([*REFERRALS, Review.SUSPECT])
    theirs = or_(flagged, CommentRow.mark == Mark.PROPOSED)
    return session.scalars(
        select(CommentRow).where(theirs).order_by(CommentRow.receipt_digest)
    ).all()


def accepted_marks(session: Session) -> Sequence[CommentRow]:
    return session.scalars(select(CommentRow).filter_by(mark=Mark.ACCEPTED)).all()
