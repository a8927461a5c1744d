"""Comments from a file, as a lesson of their own: among live ones, they would unmask the rest.

This starts an import and undoes one. `import_job` does the work.
"""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, func, select, true, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import OFFICE, Staff, left_to_the_office
from kesheng.courses.catalogue import find_course
from kesheng.errors import Conflict
from kesheng.feedback import lessons
from kesheng.feedback.standings import forget_standings, keep_standing
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, Status, TaskRow, utc_now

IMPORT = jobs.Kind("import_comments")

COMMENTS_AT_A_TIME = 100  # in one transaction of about 20 ms


class SchoolImport(NamedTuple):
    """Its counts are of the lessons that the asker may take back."""

    id: str
    title: str
    made_at: datetime
    term: str  # the latest, if it has several
    lesson_count: int
    comment_count: int


def start(
    database: Database,
    staff: Staff,
    course_id: str | None,
    file_name: str,
    file: bytes,
    title: str = "",
    column: str | None = None,
) -> str:
    """Return the task's id.

    Its outcome has the `lesson_id` and the `account`, or the lesson that it `repeats`. With no
    course the file is the school's, and the task ends in a preview of its `groups`.
    """
    if course_id is None:
        staff.require(*OFFICE)
    else:
        staff.require_charge_of(course := find_course(database, staff, course_id))
        if course.is_archived:
            raise Conflict("This course is archived.")
    title = checked_name(title, required=False) or checked_name(Path(file_name).stem)
    options = {"course_id": course_id, "file_name": file_name, "title": title, "column": column}
    return tasks.start(database, staff, IMPORT, file, **options)


def school_imports(database: Database, staff: Staff) -> Sequence[SchoolImport]:
    """List those with lessons that the asker may take back, the newest first."""
    made_at = func.min(LessonRow.opened_at)
    sums = (
        select(LessonRow.import_id, func.min(LessonRow.title), made_at, func.max(CourseRow.term))
        .add_columns(func.count(), func.sum(LessonRow.received))
        .join_from(LessonRow, CourseRow)
        .where(LessonRow.import_id.is_not(None), ~LessonRow.is_hidden, is_reviewed_by(staff))
    )
    with database.reading() as session:
        rows = session.execute(sums.group_by(LessonRow.import_id).order_by(made_at.desc()))
        return list(map(SchoolImport._make, rows))


def undo_school_import(database: Database, staff: Staff, import_id: str) -> int:
    """Return how many lessons it hid, which the sweep then erases. Their cases stay."""
    reviewed = select(CourseRow.id).where(is_reviewed_by(staff))
    hide = (
        update(LessonRow)
        .filter_by(import_id=import_id, is_hidden=False)
        .where(LessonRow.course_id.in_(reviewed))
        .values(is_hidden=True, closes_at=utc_now(), snapshot=None)
    )
    with database.writing() as session:
        if hidden := session.execute(hide.returning(LessonRow.course_id, LessonRow.title)).all():
            forget_standings(session, [each.course_id for each in hidden])
            subject = f"{min(each.title for each in hidden)} ({len(hidden)})"
            audit.record(session, staff, audit.Action.UNDO_COMMENTS, subject)
    return len(hidden)


def may_undo(staff: Staff, lesson: LessonRow) -> bool:
    is_own = lesson.self_reported and staff.teaches(lesson.course)
    return lesson.imported and (is_own or staff.may_review(lesson.course))


def undo_import(database: Database, staff: Staff, lesson_id: str) -> str:
    """Return the course's id. Its cases stay, and no teacher can undo the office's import."""
    with database.writing() as session:
        lesson = take_down(session, staff, lesson_id)
        keep_standing(session, lesson.course_id)
    erase_hidden_lesson(database, lesson_id)
    database.scrub()
    return lesson.course_id


def erase_hidden_lesson(database: Database, lesson_id: str) -> None:
    some = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id)
    while True:
        with database.writing_in_bulk() as session:
            lesson = get_row(session, LessonRow, lesson_id)
            if lesson is None or not lesson.is_hidden:
                return
            lesson.closes_at = min(lesson.closes_at, utc_now())  # so that no job goes on with it
            if ids := session.scalars(some.limit(COMMENTS_AT_A_TIME)).all():
                session.execute(delete(CommentRow).where(CommentRow.receipt_digest.in_(ids)))
            else:
                session.delete(lesson)
                keep_standing(session, lesson.course_id)


def take_down(session: Session, staff: Staff, lesson_id: str) -> LessonRow:
    """Hide an imported lesson, which is then erased, and erase its file if that is still kept."""
    made, changes = TaskRow.outcome["lesson_id"], TaskRow.options["earlier", "lesson_id"]
    is_its = (made.as_string() == lesson_id) | (
        (changes.as_string() == lesson_id) & (TaskRow.status == Status.FAILED)
    )
    tasks.erase_changeable(session, is_its)
    lesson = lessons.lesson_for(session, staff, lesson_id)
    if not lesson.imported:
        raise Conflict("Only an imported lesson can be deleted.")
    if not may_undo(staff, lesson):
        raise left_to_the_office()
    audit.record(session, staff, audit.Action.DELETE, lesson)
    lesson.is_hidden, lesson.closes_at, lesson.snapshot = True, utc_now(), None
    return lesson


def is_reviewed_by(staff: Staff) -> ColumnElement[bool]:
    """This is `Staff.may_review` as a condition on courses."""
    staff.require(*OFFICE)
    teachers = CourseRow.teacher_id, CourseRow.colleague_id
    conditions = [each.is_distinct_from(staff.user_id) for each in teachers if staff.user_id]
    served = [CourseRow.department.in_(staff.departments)] if staff.departments else []
    return and_(true(), *conditions, *served)
