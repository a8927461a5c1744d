"""Putting a department's name right, wherever it is kept."""

from collections.abc import Iterable

from sqlalchemy import select, update

from kesheng.accounts import audit, departments, users
from kesheng.accounts.departments import AddedDepartments
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict
from kesheng.store import school_values
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.case_schema import CaseRow
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, Role, UserRow
from kesheng.store.survey_schema import SurveyRow
from kesheng.store.timetable_schema import TimetableImportRow


def rename(database: Database, staff: Staff, old: str, new: str) -> None:
    """If a department has the new name already, the two become one."""
    staff.require(Role.ADMINISTRATOR)
    new = checked_name(new)

    def renamed(names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(new if name == old else name for name in names))

    with database.writing() as session:
        users.lock_accounts(session)
        known = departments.known(session)
        if old not in known and new not in known:
            raise Conflict("No department is called {name}.", name=old)
        if old not in known or old == new:
            return
        added = school_values.load(session, AddedDepartments)
        school_values.save(session, AddedDepartments(names=renamed(added.names)))
        for table in CaseRow, CourseRow:
            session.execute(update(table).filter_by(department=old).values(department=new))
        for user in session.scalars(select(UserRow)):
            if old in (served := users.departments_of(user)):
                users.set_departments(user, renamed(served))
        files: list[AnalysisRow | SurveyRow | TimetableImportRow] = [
            *session.scalars(select(AnalysisRow).filter_by(course_id=None)),
            *session.scalars(select(SurveyRow)),
            *session.scalars(select(TimetableImportRow)),
        ]
        for row in files:
            if old in row.departments:
                row.departments = renamed(row.departments)
        audit.record(session, staff, audit.Action.RENAME_DEPARTMENT, f"{old} → {new}")
