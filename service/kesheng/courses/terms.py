"""Academic terms, named as registrars write them: 2026-2027-1 is the autumn of 2026."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from itertools import pairwise

from pydantic import BaseModel
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput, Forbidden
from kesheng.store import school_values
from kesheng.store.database import Database
from kesheng.store.schema import utc_now
from kesheng.tables.terms import term_name

_NAME = re.compile(r"20(\d\d)-20(\d\d)-[123]")


class Calendar(BaseModel):
    """A term lasts until the next begins, so a holiday belongs to the term before it."""

    first_days: dict[str, date] = {}  # those that the school has set

    def first_day(self, term: str) -> date | None:
        return self.first_days.get(term) or usual_first_day(term)

    def term_at(self, moment: datetime) -> str:
        return self.term_on(moment.astimezone().date())

    def term_on(self, day: date) -> str:
        begun = (term for term, first in self.between(day.year - 2, day.year) if first <= day)
        return max(begun)

    def between(self, first_year: int, last_year: int) -> list[tuple[str, date]]:
        """List the terms of the school years that begin in these years, with their first days."""
        terms = (term for year in range(first_year, last_year + 1) for term in terms_of(year))
        return [(term, day) for term in terms if (day := self.first_day(term))]


def calendar_of(session: Session) -> Calendar:
    return school_values.peek(session, Calendar)


def current_term(session: Session) -> str:
    return calendar_of(session).term_at(utc_now())


def read_calendar(database: Database) -> Calendar:
    with database.reading() as session:
        return calendar_of(session)


def read_current_term(database: Database) -> str:
    return read_calendar(database).term_at(utc_now())


def may_set_dates(staff: Staff) -> bool:
    return staff.is_office and not staff.departments


def save_first_days(database: Database, staff: Staff, typed: Mapping[str, str]) -> None:
    """A blank gives a term its usual first day again. No course or lesson changes its term."""
    if not may_set_dates(staff):
        raise Forbidden("Your role does not allow this.")
    changes = {parse_term(term): _parse_day(day) for term, day in typed.items()}
    with database.writing() as session:
        before = school_values.load(session, Calendar).first_days
        after = Calendar(first_days={term: day for term, day in (before | changes).items() if day})
        for term, day in changes.items():
            if day != before.get(term):
                _require_order(after, year_of(term))
                audit.record(session, staff, audit.Action.SET_TERM, f"{term}: {day or '-'}")
        school_values.save(session, after)


def usual_first_day(term: str) -> date | None:
    """A summer term has none: there is one only if the school dates it."""
    year = year_of(term)
    return {"1": date(year, 8, 1), "2": date(year + 1, 2, 1)}.get(term[-1])


def terms_of(year: int) -> list[str]:
    return [f"{year}-{year + 1}-{number}" for number in "123"]


def year_of(term: str) -> int:
    return int(term[:4])


def is_term(name: str) -> bool:
    years = _NAME.fullmatch(name)
    return bool(years and int(years[2]) == int(years[1]) + 1)


def parse_term(typed: str) -> str:
    if is_term(name := term_name(typed)):
        return name
    raise BadInput("{typed} is not a term. Write it as 2026-2027-1.", typed=typed)


def _parse_day(typed: str) -> date | None:
    try:
        return date.fromisoformat(typed.strip()) if typed.strip() else None
    except ValueError:
        raise BadInput("{typed} is not a date. Write it as 2026-09-07.", typed=typed) from None


def _require_order(calendar: Calendar, year: int) -> None:
    for (earlier, first), (later, second) in pairwise(calendar.between(year - 1, year + 1)):
        if second <= first:
            raise BadInput(
                "{later} ({second}) must begin after {earlier} ({first}).",
                later=later,
                second=str(second),
                earlier=earlier,
                first=str(first),
            )
