"""The departments to choose from: those of courses and accounts, and any added by hand."""

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.store import school_values
from kesheng.store.database import Database
from kesheng.store.references import COURSE_IS_ON_RECORD
from kesheng.store.schema import CourseRow, Role, UserRow


class AddedDepartments(BaseModel):
    names: list[str] = []


def known(session: Session) -> set[str]:
    names = {
        *school_values.load(session, AddedDepartments).names,
        *session.scalars(select(CourseRow.department).where(COURSE_IS_ON_RECORD).distinct()),
    }
    for first, more in session.execute(select(UserRow.department, UserRow.more_departments)):
        names.update((first, *more))
    return names - {""}


def served_by(database: Database, staff: Staff) -> list[str]:
    with database.reading() as session:
        return sorted(filter(staff.serves, known(session)))


def add(database: Database, staff: Staff, name: str) -> None:
    staff.require(Role.ADMINISTRATOR)
    name = checked_name(name)
    with database.writing() as session:
        added = school_values.load(session, AddedDepartments)
        if name not in known(session):
            school_values.save(session, AddedDepartments(names=[*added.names, name]))
            audit.record(session, staff, audit.Action.ADD_DEPARTMENT, name)
