"""The office's ruling on whether a lesson counts.

A suspect one does not until it is cleared, nor an imported one until a second person approves.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, false, func, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.errors import BadInput, Conflict
from kesheng.feedback.imports import is_reviewed_by
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.standings import forget_standings, keep_standing
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow, LessonState, Ruling, UserRow


class WaitingImport(NamedTuple):
    """This is one file's lessons, as far as the asker may approve them."""

    id: str  # of the school's import, or of its one lesson
    title: str
    importer: str | None
    made_at: datetime
    lesson_id: str  # one of them
    course: str
    lesson_count: int
    comment_count: int
    overfull_count: int  # lessons with more comments than their class has students


_IMPORT_ID = func.coalesce(LessonRow.import_id, LessonRow.id)


def awaiting_ruling(session: Session, staff: Staff) -> Sequence[LessonRow]:
    suspect = select(LessonRow).where(
        LessonRow.suspicion.is_not(None), LessonRow.ruling.is_(None), ~LessonRow.is_trial
    )
    return [
        lesson
        for lesson in sorted(session.scalars(suspect), key=lambda lesson: lesson.opened_at)
        if lesson.state is LessonState.CLOSED and staff.may_review(lesson.course)
    ]


def awaiting_approval(session: Session, staff: Staff) -> Sequence[WaitingImport]:
    if not (staff.is_office and staff.user_id):
        return []
    made_at = func.min(LessonRow.opened_at)
    named = func.min(LessonRow.title), func.min(UserRow.name), made_at, func.min(LessonRow.id)
    files = (
        select(_IMPORT_ID, *named, func.min(CourseRow.name))
        .add_columns(func.count(), func.sum(LessonRow.received))
        .add_columns(func.count().filter(LessonRow.received > LessonRow.class_size))
        .join_from(LessonRow, CourseRow)
        .outerjoin(UserRow, UserRow.id == LessonRow.importer_id)
        .where(_is_for_approval_by(staff))
    )
    rows = session.execute(files.group_by(_IMPORT_ID).order_by(made_at))
    return list(map(WaitingImport._make, rows))


def approve_import(database: Database, staff: Staff, import_id: str) -> int:
    """Return how many of the file's lessons now count. Others may wait for another officer."""
    staff.require(*OFFICE)
    waiting = select(LessonRow.id).join(CourseRow).where(_is_for_approval_by(staff))
    approve = (
        update(LessonRow)
        .where(
            LessonRow.id.in_(waiting.where(_IMPORT_ID.in_([import_id]))), LessonRow.awaits_approval
        )
        .values(ruling=Ruling.CLEARED)
        .returning(LessonRow.course_id, LessonRow.title)
    )
    with database.writing() as session:
        if approved := session.execute(approve).all():
            forget_standings(session, [each.course_id for each in approved])
            subject = f"{min(each.title for each in approved)} ({len(approved)})"
            audit.record(session, staff, audit.Action.APPROVE_IMPORT, subject)
    return len(approved)


def may_count(staff: Staff, lesson: LessonRow) -> bool:
    """Say whether this lesson is out of the totals, and the asker may let it in."""
    is_out = not (lesson.counts_for_course or lesson.is_trial or lesson.self_reported)
    is_second_person = staff.user_id not in (None, lesson.importer_id)
    return is_out and staff.may_review(lesson.course) and (is_second_person or not lesson.imported)


def rule(database: Database, staff: Staff, lesson_id: str, ruling: Ruling, reason: str) -> None:
    """A ruling can be changed, and takes no comment off any page. The teacher reads its reason."""
    is_cleared, reason = ruling is Ruling.CLEARED, checked_name(reason, required=False)
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        staff.require_review_of(lesson.course)
        if lesson.state is not LessonState.CLOSED:
            raise Conflict("A lesson can be counted or voided once it is closed.")
        if is_cleared and lesson.counts_for_course:
            return
        if is_cleared and not may_count(staff, lesson):
            raise Conflict(
                "An import needs a second person, and a trial or a teacher's own file never counts."
            )
        if not (is_cleared or reason):
            raise BadInput("Give the reason for voiding it, which the teacher reads.")
        if (lesson.ruling, lesson.ruling_reason) != (ruling, reason):
            lesson.ruling, lesson.ruling_reason = ruling, reason
            keep_standing(session, lesson.course_id)
            counting = audit.Action.APPROVE_IMPORT if lesson.imported else audit.Action.CLEAR_LESSON
            action = counting if is_cleared else audit.Action.VOID_LESSON
            audit.record(session, staff, action, lesson, reason)


def _is_for_approval_by(staff: Staff) -> ColumnElement[bool]:
    is_anothers = (
        LessonRow.importer_id.is_distinct_from(staff.user_id) if staff.user_id else false()
    )
    return LessonRow.awaits_approval & is_anothers & is_reviewed_by(staff)
