"""What becomes of holds and lessons when their time is up."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Select, select

from kesheng.feedback.changes import locked_comment
from kesheng.feedback.closing import stop_intake
from kesheng.feedback.comments import end_hold
from kesheng.feedback.imports import erase_hidden_lesson
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState

ROWS_PER_SWEEP = 200  # of each kind, so that a pile of one does not put off the others
SLOW_SWEEP = timedelta(minutes=1)  # holds that began during a sweep end later than it expects


def apply_deadlines(database: Database, settings: Settings, now: datetime) -> None:
    """Each row has a transaction of its own, since all lessons may fall due in one second."""
    _end_holds(database, now, timedelta(seconds=settings.hold_seconds))
    lessons = select(LessonRow.id).where(LessonRow.closes_at <= now)
    for lesson_id in _some(database, lessons.where(LessonRow.state == LessonState.OPEN)):
        with database.writing_in_bulk() as session:
            lesson = get_row(session, LessonRow, lesson_id)
            if lesson and lesson.state is LessonState.OPEN and lesson.closes_at <= now:
                stop_intake(lesson)
    for lesson_id in _some(database, lessons.where(LessonRow.is_hidden, LessonRow.imported)):
        erase_hidden_lesson(database, lesson_id)


def _end_holds(database: Database, now: datetime, hold: timedelta) -> None:
    """A hold that ends further ahead than any can was set before the clock was put back."""
    until, latest = CommentRow.held_until, now + hold + SLOW_SWEEP
    due = select(CommentRow.receipt_digest).where((until <= now) | (until > latest))
    for comment_id in _some(database, due):
        with database.writing_in_bulk() as session:
            comment = locked_comment(session, comment_id)
            if comment and comment.held_until and comment.held_until > now:
                comment.held_until = now + hold
            elif comment and comment.held_until:
                end_hold(session, comment)


def _some(database: Database, due: Select[str]) -> Sequence[str]:
    with database.reading() as session:
        return session.scalars(due.limit(ROWS_PER_SWEEP)).all()
