"""Putting a lesson's title or class size right, and deleting one that nobody answered."""

from typing import TypedDict

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff, left_to_the_office
from kesheng.courses import catalogue
from kesheng.errors import BadInput, Conflict
from kesheng.feedback import snapshots
from kesheng.feedback.lessons import figures, lesson_for, lessons_of
from kesheng.feedback.standings import keep_standing
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow, LessonRow, LessonState, Suspicion, utc_now

LESSONS_AT_A_TIME = 200


class Changes(TypedDict, total=False):
    title: str | None
    class_size: int | None


def amend(database: Database, staff: Staff, lesson_id: str, changes: Changes) -> LessonRow:
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        typed = changes.get("title")
        if typed is not None and (title := checked_name(typed)) != lesson.title:
            audit.record(session, staff, audit.Action.CORRECT_LESSON, lesson, f"→ {title}")
            lesson.title = title
        if (size := changes.get("class_size", lesson.class_size)) != lesson.class_size:
            _resize(session, staff, lesson, catalogue.checked_class_size(size))
        return lesson


def delete_empty(database: Database, staff: Staff, lesson_id: str) -> str:
    """Return the course's id.

    What came aside is in no count, and may be a report. So that nothing gives that away, every
    such lesson is only hidden, and any receipts and cases go on working.
    """
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if lesson.responses or lesson.imported:
            raise Conflict(
                "A lesson that has comments cannot be deleted. The quality office can void it."
            )
        audit.record(session, staff, audit.Action.DELETE, lesson)
        lesson.is_hidden, lesson.is_scheduled, lesson.state = True, False, LessonState.CLOSED
        lesson.closes_at = min(lesson.closes_at, utc_now())
        return lesson.course_id


def adopt_official_sizes(database: Database) -> None:
    """Lessons held before the office gave their course a size take it, for a true response rate."""
    due = select(LessonRow.id).join(CourseRow)
    due = due.where(LessonRow.awaits_official_size, CourseRow.size_is_official)
    with database.reading() as session:
        lesson_ids = session.scalars(due.limit(LESSONS_AT_A_TIME)).all()
    for lesson_id in lesson_ids:
        with database.writing_in_bulk() as session:
            lesson = get_row(session, LessonRow, lesson_id)
            if lesson and lesson.awaits_official_size and lesson.course.size_is_official:
                lesson.awaits_official_size = False
                _set_size(session, lesson, lesson.course.class_size)


def _resize(session: Session, staff: Staff, lesson: LessonRow, size: int | None) -> None:
    course = get_row(session, CourseRow, lesson.course_id) or lesson.course
    if not catalogue.may_resize(staff, course):
        raise left_to_the_office()
    if size and size < (voters := figures(lesson).opinions):
        raise BadInput("{count} students have voted, so the class is no smaller.", count=voters)
    change = f"{lesson.class_size or '-'} → {size or '-'}"
    audit.record(session, staff, audit.Action.CORRECT_LESSON, lesson, change)
    if course.class_size == lesson.class_size and lessons_of(session, course.id)[-1] is lesson:
        catalogue.resize(session, staff, course, size)  # or the next lesson would repeat the slip
    lesson.awaits_official_size = staff.teaches(course)
    _set_size(session, lesson, size)


def _set_size(session: Session, lesson: LessonRow, size: int | None) -> None:
    snapshots.resize(lesson, size)
    if lesson.ticket_count:  # those already handed out stay good
        lesson.ticket_count = max(lesson.ticket_count, size or 0)
    if lesson.suspicion is Suspicion.OVER_CLASS and (size or 0) >= figures(lesson).opinions:
        lesson.suspicion = None
    keep_standing(session, lesson.course_id)
