"""Who handles students' information, which their consent must name."""

from pydantic import BaseModel
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import MAX_NAME_CHARACTERS, checked_name, visible
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput
from kesheng.store import school_values
from kesheng.store.database import Database
from kesheng.store.schema import Role


class School(BaseModel):
    name: str = ""
    contact: str = ""  # for questions and requests about personal information


def read_school(database: Database) -> School:
    with database.reading() as session:
        return school_values.load(session, School)


def save_school(database: Database, staff: Staff, typed: School) -> None:
    with database.writing() as session:
        store_school(session, staff, typed)


def store_school(session: Session, staff: Staff, typed: School) -> None:
    staff.require(Role.ADMINISTRATOR)
    school = School(name=checked_name(typed.name, required=False), contact=visible(typed.contact))
    if len(school.contact) > MAX_NAME_CHARACTERS:
        raise BadInput("A contact may have at most {limit} characters.", limit=MAX_NAME_CHARACTERS)
    if school != school_values.load(session, School):
        school_values.save(session, school)
        audit.record(session, staff, audit.Action.SAVE_SCHOOL, f"{school.name} / {school.contact}")
