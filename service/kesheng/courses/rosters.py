"""Who is enrolled in a course, and who may change that."""

import hmac
import secrets
from collections.abc import Collection
from datetime import datetime
from hashlib import sha256

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff, left_to_the_office
from kesheng.courses.catalogue import MAX_CLASS_SIZE, course_for, may_resize
from kesheng.courses.roster_files import plain_number
from kesheng.errors import BadInput, Conflict
from kesheng.store.database import Database
from kesheng.store.erasing import erase_some
from kesheng.store.locks import get_row
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import CourseRow, LessonRow

ROSTERS_PER_SWEEP = 200


def hashed(secret_key: bytes, student_number: str) -> str:
    return hmac.new(secret_key, plain_number(student_number).encode(), sha256).hexdigest()[:20]


def is_enrolled(roster: RosterRow, student_number: str) -> bool:
    return hashed(roster.secret_key, student_number) in roster.students


def draft(course_id: str, numbers: Collection[str], secret_key: bytes | None = None) -> RosterRow:
    """Each roster has its own key, so that two cannot be compared, and its hashes are sorted."""
    key = secret_key or secrets.token_bytes(32)
    students = sorted({hashed(key, number) for number in numbers})
    return RosterRow(course_id=course_id, secret_key=key, students=students, is_on=True)


def check_size(size: int, min_group: int) -> None:
    """Among a handful, the count of comments would tell who had taken part."""
    if not 2 * min_group <= size <= MAX_CLASS_SIZE:
        raise BadInput(
            "A roster needs from {least} to {most:,} students, and this one has {count:,}.",
            least=2 * min_group,
            most=MAX_CLASS_SIZE,
            count=size,
        )


def read_roster(database: Database, staff: Staff, course_id: str) -> RosterRow | None:
    with database.reading() as session:
        return session.get(RosterRow, course_for(session, staff, course_id).id)


def may_change(staff: Staff, course: CourseRow, roster: RosterRow | None) -> bool:
    is_official = roster is not None and roster.is_official
    return staff.may_review(course) or (staff.teaches(course) and not is_official)


def enter(
    session: Session, staff: Staff, course_id: str, numbers: Collection[str], min_group: int
) -> RosterRow:
    """Replace a course's roster. Once students have voted by it, its teacher can only add to it.

    Otherwise a teacher could drop a critic, or keep one student and see whether a comment came.
    """
    course, old = for_change(session, staff, course_id)
    is_official = not staff.teaches(course)
    if is_official or not _has_votes(session, course.id):
        roster = draft(course.id, numbers)
    elif old:
        roster = draft(course.id, numbers, old.secret_key)
        roster.students = sorted({*old.students, *roster.students})
    else:
        raise Conflict(
            "Students have voted by an earlier roster, so only the office can enter another."
        )
    check_size(len(roster.students), min_group)
    roster.is_official = is_official
    if old:
        session.delete(old)
        session.flush()
    session.add(roster)
    if may_resize(staff, course):
        course.class_size, course.size_is_official = len(roster.students), is_official
    subject = f"{course.title}: {len(roster.students)}"
    audit.record(session, staff, audit.Action.ENTER_ROSTER, subject)
    return roster


def switch(database: Database, staff: Staff, course_id: str, *, is_on: bool) -> None:
    """It holds for lessons from now on."""
    with database.writing() as session:
        course, roster = for_change(session, staff, course_id)
        if roster and roster.is_on != is_on:
            roster.is_on = is_on
            action = audit.Action.ASK_SIGN_IN if is_on else audit.Action.WAIVE_SIGN_IN
            audit.record(session, staff, action, course)


def remove(database: Database, staff: Staff, course_id: str) -> None:
    with database.writing() as session:
        course, roster = for_change(session, staff, course_id)
        if roster:
            session.delete(roster)
            audit.record(session, staff, audit.Action.REMOVE_ROSTER, course)


def pass_on(session: Session, source_id: str, heir_id: str) -> None:
    """Give a course the roster of one that it shares, succeeds or is about to absorb.

    The office's roster wins, and then that of a course in which students have voted.
    """
    source, own = session.get(RosterRow, source_id), get_row(session, RosterRow, heir_id)

    def rank(course_id: str, roster: RosterRow | None) -> tuple[bool, ...]:
        return bool(roster and roster.is_official), _has_votes(session, course_id), bool(roster)

    if rank(source_id, source) <= rank(heir_id, own):
        return
    if source:
        names = "is_official", "is_on", "used_at", "secret_key", "students"
        session.merge(RosterRow(course_id=heir_id, **{n: getattr(source, n) for n in names}))
    elif own:
        session.delete(own)


def erase_unused(database: Database, used_by: datetime) -> None:
    erase_some(database, RosterRow.course_id, RosterRow.used_at <= used_by, ROSTERS_PER_SWEEP)


def for_change(
    session: Session, staff: Staff, course_id: str
) -> tuple[CourseRow, RosterRow | None]:
    course = course_for(session, staff, course_id)
    roster = get_row(session, RosterRow, course.id)
    staff.require_charge_of(course)
    if not may_change(staff, course, roster):
        raise left_to_the_office()
    return course, roster


def _has_votes(session: Session, course_id: str) -> bool:
    voted = LessonRow.course_id == course_id, LessonRow.needs_sign_in, LessonRow.responses > 0
    return bool(session.scalar(select(exists().where(*voted))))
