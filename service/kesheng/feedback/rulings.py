"""The office's ruling on a suspect lesson, which enters no total or rank until it is cleared."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.standings import keep_standing
from kesheng.store.database import Database
from kesheng.store.schema import LessonRow, LessonState, Ruling


def awaiting_ruling(session: Session, staff: Staff) -> Sequence[LessonRow]:
    suspect = select(LessonRow).where(LessonRow.suspicion.is_not(None), LessonRow.ruling.is_(None))
    return [
        lesson
        for lesson in sorted(session.scalars(suspect), key=lambda lesson: lesson.opened_at)
        if lesson.state is LessonState.CLOSED and staff.may_review(lesson.course)
    ]


def rule(database: Database, staff: Staff, lesson_id: str, ruling: Ruling, reason: str) -> None:
    """A ruling can be changed. The teacher reads its reason."""
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        staff.require_review_of(lesson.course)
        if not (lesson.suspicion and lesson.state is LessonState.CLOSED):
            raise Conflict("Only a suspect lesson can be cleared or voided, once it is closed.")
        lesson.ruling, lesson.ruling_reason = ruling, checked_name(reason, required=False)
        keep_standing(session, lesson.course_id)
        is_cleared = ruling is Ruling.CLEARED
        action = audit.Action.CLEAR_LESSON if is_cleared else audit.Action.VOID_LESSON
        audit.record(session, staff, action, lesson)
