"""The office's ruling on whether a lesson counts. A suspect one does not until it is cleared."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput, Conflict
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.standings import keep_standing
from kesheng.store.database import Database
from kesheng.store.schema import LessonRow, LessonState, Ruling


def awaiting_ruling(session: Session, staff: Staff) -> Sequence[LessonRow]:
    suspect = select(LessonRow).where(
        LessonRow.suspicion.is_not(None), LessonRow.ruling.is_(None), ~LessonRow.is_trial
    )
    return [
        lesson
        for lesson in sorted(session.scalars(suspect), key=lambda lesson: lesson.opened_at)
        if lesson.state is LessonState.CLOSED and staff.may_review(lesson.course)
    ]


def rule(database: Database, staff: Staff, lesson_id: str, ruling: Ruling, reason: str) -> None:
    """A ruling can be changed, and takes no comment off any page. The teacher reads its reason."""
    is_cleared, reason = ruling is Ruling.CLEARED, checked_name(reason, required=False)
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        staff.require_review_of(lesson.course)
        if lesson.state is not LessonState.CLOSED:
            raise Conflict("A lesson can be counted or voided once it is closed.")
        if is_cleared and not (lesson.suspicion or lesson.ruling):
            raise Conflict("This lesson is neither suspect nor voided.")
        if not (is_cleared or reason):
            raise BadInput("Give the reason for voiding it, which the teacher reads.")
        if (lesson.ruling, lesson.ruling_reason) != (ruling, reason):
            lesson.ruling, lesson.ruling_reason = ruling, reason
            keep_standing(session, lesson.course_id)
            action = audit.Action.CLEAR_LESSON if is_cleared else audit.Action.VOID_LESSON
            audit.record(session, staff, action, lesson, reason)
