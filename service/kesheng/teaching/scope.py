"""The term and the departments that one of the office's pages or reports covers."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import READERS, Staff
from kesheng.courses.catalogue import courses_where, terms_with_courses
from kesheng.courses.terms import current_term
from kesheng.errors import Forbidden
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow


@dataclass(frozen=True)
class Scope:
    staff: Staff
    term: str
    department: str  # or, if it is empty, all that the asker reads
    terms: list[str]  # to choose from, the latest first
    current_term: str
    departments: list[str]  # to choose from

    @property
    def name(self) -> str:
        """It is empty for the whole school."""
        return self.department or " · ".join(self.staff.departments)

    def __str__(self) -> str:
        return f"{self.name} {self.term}".strip()

    def covers(self, course: CourseRow) -> bool:
        return self.staff.reads(course.department) and self.department in ("", course.department)

    def courses(self, session: Session) -> list[CourseRow]:
        return list(filter(self.covers, courses_where(session, term=self.term)))


def scope_of(database: Database, staff: Staff, term: str = "", department: str = "") -> Scope:
    """By default it is this term or, if that has no courses, the latest that has."""
    staff.require(*READERS)
    if department and not staff.reads(department):
        raise Forbidden("Your role does not allow this.")
    with database.reading() as session:
        terms, current = terms_with_courses(session), current_term(session)
        term = term or (max(terms) if terms and current not in terms else current)
        in_term = select(CourseRow.department).filter_by(term=term, is_deleted=False).distinct()
        named = {department, *filter(staff.reads, session.scalars(in_term))} - {""}
    choices = sorted({term, current, *terms}, reverse=True)
    return Scope(staff, term, department, choices, current, sorted(named))
