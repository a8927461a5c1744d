"""A class's one code for the whole term, which leads to whichever lesson is open.

It gives only what the lesson's own join code does, so tickets, sign-in and a changing code hold.
"""

import secrets
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.accounts.throttle import Throttle
from kesheng.courses import lasting_codes
from kesheng.courses.catalogue import seen_course
from kesheng.courses.parts import lock_class, parts_of_class
from kesheng.errors import Conflict, NotFound
from kesheng.feedback import codes, joining
from kesheng.feedback.lessons import unused_code
from kesheng.store.database import Database
from kesheng.store.schedule_schema import LastingCodeRow
from kesheng.store.schema import CourseRow, LessonRow, LessonState, utc_now

SCAN_KEY_BYTES = 5


class Destination(NamedTuple):
    courses: list[CourseRow]
    lesson: LessonRow | None
    trial: LessonRow | None  # to which nobody is taken unasked

    def is_over_in(self, term: str) -> bool:
        return self.courses[0].is_archived or self.courses[0].term < term


def code_of(database: Database, staff: Staff, course_id: str) -> tuple[CourseRow, LastingCodeRow]:
    """The code is made when it is first asked for. It lets its holder vote, so a dean gets none."""
    with database.reading() as session:
        course = _course_to_run(session, staff, course_id)
        if held := lasting_codes.held_by(session, parts_of_class(session, course)):
            return course, held[0]
    with database.writing() as session:
        course = _course_to_run(session, staff, course_id)
        lock_class(session, course)
        held = lasting_codes.held_by(session, parts_of_class(session, course))
        return course, held[0] if held else _add(session, course)


def replace(database: Database, staff: Staff, course_id: str, old_code: str) -> None:
    """End every code that leads to the class. If `old_code` has ended, this was sent twice."""
    with database.writing() as session:
        course = _course_to_run(session, staff, course_id)
        lock_class(session, course)
        old = {it.code for it in lasting_codes.held_by(session, parts_of_class(session, course))}
        if old_code not in old:
            return
        session.execute(delete(LastingCodeRow).where(LastingCodeRow.code.in_(old)))
        _add(session, course)
        audit.record(session, staff, audit.Action.REPLACE_CODE, course)


def find(database: Database, typed_code: str) -> LastingCodeRow | None:
    """Tell nobody what this finds, until `join` has let them in."""
    with database.reading() as session:
        held = select(LastingCodeRow).filter_by(code=codes.as_issued(typed_code))
        return session.scalar(held.limit(1))


def join(
    database: Database, throttle: Throttle, typed_code: str, address: str, scan_key: str | None
) -> LastingCodeRow:
    row = find(database, typed_code)
    is_scanned = row is not None and codes.matches(scan_key, row.scan_key)
    unknown = NotFound("No course has this code. Its teacher may have replaced it.")
    joining.let_in(throttle, address, row.code if row else unknown, is_scanned=is_scanned)
    assert row
    return row


def destination_of(database: Database, code: str) -> Destination:
    """Of several open lessons, the one that opened last is the class's."""
    with database.reading() as session:
        courses = lasting_codes.courses_behind(session, code)
        lessons = session.scalars(
            select(LessonRow)
            .filter_by(state=LessonState.OPEN, is_hidden=False)
            .where(LessonRow.course_id.in_([course.id for course in courses]))
            .where(LessonRow.closes_at > utc_now())
            .order_by(LessonRow.opened_at)
        )
        latest = {lesson.is_trial: lesson for lesson in lessons}
    return Destination(courses, latest.get(False), latest.get(True))


def _course_to_run(session: Session, staff: Staff, course_id: str) -> CourseRow:
    course = seen_course(session, staff, course_id)
    staff.require_charge_of(course)
    if course.is_archived:
        raise Conflict("This course is archived.")
    return course


def _add(session: Session, course: CourseRow) -> LastingCodeRow:
    scan_key = secrets.token_hex(SCAN_KEY_BYTES)
    row = LastingCodeRow(code=unused_code(session), course_id=course.id, scan_key=scan_key)
    session.add(row)
    return row
