"""How long students' words are kept."""

from datetime import datetime, timedelta

from sqlalchemy import select, update

from kesheng.feedback.comments import EMPTIED
from kesheng.feedback.imports import COMMENTS_AT_A_TIME
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState

LESSONS_PER_SWEEP = 200


def erase_due(database: Database, settings: Settings, now: datetime) -> None:
    kept = select(LessonRow.id).filter_by(comments_kept=True, state=LessonState.CLOSED)
    due = kept.where(LessonRow.closes_at <= now - timedelta(days=settings.retention_days))
    with database.reading() as session:
        lesson_ids = session.scalars(due.limit(LESSONS_PER_SWEEP)).all()
    for lesson_id in lesson_ids:
        _erase_comments(database, lesson_id)


def _erase_comments(database: Database, lesson_id: str) -> None:
    """Erase a lesson's words, a few comments at a time, and keep its figures."""
    kept = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id, withdrawn=False)
    while True:
        with database.writing_in_bulk() as session:
            if (lesson := get_row(session, LessonRow, lesson_id)) is None:
                return
            ids = session.scalars(kept.limit(COMMENTS_AT_A_TIME)).all()
            some = update(CommentRow).where(CommentRow.receipt_digest.in_(ids))
            session.execute(some.values(EMPTIED))
            lesson.digest, lesson.comments_kept = None, len(ids) == COMMENTS_AT_A_TIME
            if not lesson.comments_kept:
                return
