"""Queries on a whole term, which may hold a million comments. None of them loads a comment."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, case, func, or_, select
from sqlalchemy.orm import Session, aliased

from kesheng.store.schema import (
    REFERRALS,
    CommentRow,
    CourseRow,
    LessonRow,
    LessonState,
    Mark,
    Review,
    Status,
)


class Lessons(NamedTuple):
    """Those of one course. Whichever is added or deleted, the first two cannot both stay."""

    total: int
    last_opened_at: datetime
    unclosed: int


class OpenCases(NamedTuple):
    course: CourseRow
    referred: int
    suspect: int
    marked: int


def lessons_by_course(session: Session, term: str) -> dict[str, Lessons]:
    unclosed = _count_where(LessonRow.state != LessonState.CLOSED)
    query = (
        select(LessonRow.course_id, func.count(), func.max(LessonRow.opened_at), unclosed)
        .where(LessonRow.course_id.in_(select(CourseRow.id).filter_by(term=term)))
        .group_by(LessonRow.course_id)
    )
    return {row.course_id: Lessons._make(row[1:]) for row in session.execute(query)}


def counted_snapshots(
    session: Session, course_id: str, opened_by: datetime
) -> Sequence[tuple[datetime, dict[str, Any] | None]]:
    """The earliest first. A teacher's own file cannot raise the course's score."""
    query = select(LessonRow.opened_at, LessonRow.snapshot).where(
        LessonRow.course_id == course_id, LessonRow.opened_at <= opened_by, ~LessonRow.self_reported
    )
    return [(at, snapshot) for at, snapshot in session.execute(query.order_by(LessonRow.opened_at))]


def open_cases(session: Session) -> list[OpenCases]:
    """How many comments await an officer's decision, in each course of any term."""
    peer = aliased(CommentRow)
    # A lesson's comments lie all over the disk, so no more are read than can make a group.
    enough = (
        select(peer.receipt_digest)
        .where(peer.lesson_id == LessonRow.id, peer.stands_for_respondent, _is_released(peer))
        .correlate(LessonRow)
        .limit(session.scalar(select(func.max(LessonRow.min_group))) or 0)
    )
    respondents = select(func.count()).select_from(enough.subquery()).scalar_subquery()
    is_readable = and_(_is_released(CommentRow), respondents >= LessonRow.min_group)
    referred, suspect = CommentRow.review == Review.REFERRED, CommentRow.review == Review.SUSPECT
    query = (
        select(LessonRow.course_id, _count_where(referred), _count_where(suspect), func.count())
        .join_from(CommentRow, LessonRow)
        .where(or_(referred, suspect, CommentRow.mark == Mark.PROPOSED))
        .where(~CommentRow.held, or_(referred, is_readable))
        .group_by(LessonRow.course_id)
    )
    return [
        OpenCases(session.get_one(CourseRow, course_id), urgent, abusive, total - urgent - abusive)
        for course_id, urgent, abusive, total in session.execute(query).all()
    ]


def _is_released(comment: type[CommentRow]) -> ColumnElement[bool]:
    not_referred = or_(comment.review.is_(None), comment.review.not_in(REFERRALS))
    return and_(
        comment.released,
        comment.status == Status.DONE,
        ~comment.held,
        ~comment.withdrawn,
        not_referred,
    )


def _count_where(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((condition, 1)))
