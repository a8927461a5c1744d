"""Taking comments again in a lesson that closed too early.

Staff may have read all that came before, so that is sealed, and what follows is released only as
a group of its own. Otherwise one reopening for each student would show what each had said.
"""

from sqlalchemy import update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict
from kesheng.feedback import answers, pool
from kesheng.feedback.closing import REOPENS_FOR
from kesheng.feedback.lessons import closing_time, lesson_for
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, LessonRow, LessonState, utc_now


def reopen(database: Database, settings: Settings, staff: Staff, lesson_id: str) -> LessonRow:
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if lesson.takes_comments:
            return lesson
        if refusal := obstacle(lesson):
            raise refusal
        if lesson.state is LessonState.CLOSED:
            _seal(session, lesson)
        lesson.state, lesson.closes_at = LessonState.OPEN, closing_time(settings)
        lesson.is_hidden = False
        audit.record(session, staff, audit.Action.REOPEN_LESSON, lesson)
        return lesson


def obstacle(lesson: LessonRow) -> Conflict | None:
    """Say why a lesson that has stopped taking comments cannot take more, if it cannot."""
    if lesson.imported:
        return Conflict("An imported lesson takes no comments.")
    if lesson.ruling:
        return Conflict("The quality office has ruled on this lesson, so it cannot be reopened.")
    if lesson.course.is_archived:
        return Conflict("This course is archived.")
    is_first_closing = lesson.reopens_until is None and lesson.state is not LessonState.CLOSED
    is_in_time = lesson.reopens_until and utc_now() < lesson.reopens_until and lesson.comments_kept
    if is_first_closing or is_in_time:
        return None
    return Conflict(
        "A lesson can be reopened for {days} days after it first closed. Open a new one.",
        days=REOPENS_FOR.days,
    )


def _seal(session: Session, lesson: LessonRow) -> None:
    own = update(CommentRow).filter_by(lesson_id=lesson.id, is_aside=False)
    session.execute(own.values(is_sealed=True))
    if not lesson.shows_comments:
        pool.give_back(session, lesson)
        lesson.tally = None
    answers.take_off_show(session, lesson)
    lesson.shows_comments, lesson.digest = False, None
    lesson.reread_by, lesson.second_snapshot = lesson.reread_by and "", None
    lesson.revision += 1
