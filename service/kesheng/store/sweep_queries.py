"""What has fallen due. Each has an index, so asking costs the same however much is stored."""

from datetime import datetime

from sqlalchemy import Select, select

from kesheng.store.schema import CommentRow, LessonRow, LessonState


def lapsed_holds(now: datetime) -> Select[CommentRow]:
    return select(CommentRow).where(CommentRow.held_until <= now).order_by(CommentRow.held_until)


def overdue_lessons(now: datetime) -> Select[LessonRow]:
    return select(LessonRow).filter_by(state=LessonState.OPEN).where(LessonRow.closes_at <= now)


def lessons_past_retention(closed_before: datetime) -> Select[LessonRow]:
    query = select(LessonRow).filter_by(comments_kept=True, state=LessonState.CLOSED)
    return query.where(LessonRow.closes_at <= closed_before).order_by(LessonRow.closes_at)
