"""Who may read a case: the school's named handlers, and never anyone who teaches its course."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.accounts.users import CAN_SIGN_IN
from kesheng.courses.classes import taught_by
from kesheng.store.case_schema import CaseKind, CaseRow
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, Role, UserRow

_IS_NAMED = UserRow.handles_cases | (UserRow.role == Role.COUNSELLOR)
DECIDING = (
    *(CaseRow.kind, CaseRow.department, CaseRow.term, CaseRow.course_title),
    *(CaseRow.teacher_id, CaseRow.teacher_name),
)


def has_named_handlers(session: Session) -> bool:
    return bool(_staff_where_named(session))


def readable_by(session: Session, staff: Staff) -> Callable[[Any], bool]:
    """Return a test for a case, or for its `DECIDING` columns.

    One that no named handler may read goes to the administrators.
    """
    named = cache(lambda: _staff_where_named(session))
    classes_of = cache(partial(taught_by, session))

    def is_concerned(person: Staff, case: CaseRow) -> bool:
        # Those who share a class each have a course of that title. A file names only a teacher.
        is_named = (
            case.teacher_id == person.user_id
            if case.teacher_id
            else any(name in case.teacher_name for name in (person.name, *person.former_names))
        )
        return is_named or (case.term, case.course_title) in classes_of(person.user_id)

    def may_read(case: CaseRow) -> bool:
        if is_concerned(staff, case):
            return False
        if staff.handles(case.department):
            return True
        if case.kind is CaseKind.INSULT:  # it accuses nobody
            return staff.oversees(case.department)
        return staff.is_administrator and not any(
            each.handles(case.department) and not is_concerned(each, case) for each in named()
        )

    return may_read


def would_be_read(database: Database, teacher: Staff) -> bool:
    """Say whether a report from each of this teacher's classes would reach someone else."""
    with database.reading() as session:
        others = select(UserRow).where(CAN_SIGN_IN, UserRow.id != teacher.user_id)
        if session.scalar(others.filter_by(role=Role.ADMINISTRATOR).limit(1)):
            return True
        named = [Staff.of(user) for user in session.scalars(others.where(_IS_NAMED))]
        taught_in = select(CourseRow.department).filter_by(teacher_id=teacher.user_id)
        departments = set(session.scalars(taught_in)) or {teacher.department}
    return all(any(other.handles(each) for other in named) for each in departments)


def _staff_where_named(session: Session) -> Sequence[Staff]:
    return list(map(Staff.of, session.scalars(select(UserRow).where(CAN_SIGN_IN, _IS_NAMED))))
