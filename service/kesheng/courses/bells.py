"""What turns a week and a period into a moment: each term's first Monday, bells and days off."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from itertools import pairwise
from zoneinfo import available_timezones

from pydantic import BaseModel
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.meeting_terms import Kind, Term, date_in, plain, terms_in
from kesheng.courses.meeting_text import MAX_CHARACTERS
from kesheng.courses.meetings import MAX_WEEK, Hours, Meeting, runs
from kesheng.courses.terms import calendar_of, may_set_dates, parse_term
from kesheng.errors import BadInput, Forbidden
from kesheng.store import school_values
from kesheng.store.database import Database

MAX_MINUTES_BEFORE, MAX_MINUTES_AFTER = 120, 240


class TermTimes(BaseModel):
    """Each field has one of the same name on the page's form."""

    first_monday: date | None = None
    week_count: int = 16  # for the meetings that name no last week
    bells: dict[int, tuple[time, time]] = {}  # each period's start and end
    days_off: list[date] = []
    swapped_days: dict[date, date] = {}  # each has the classes of the other, which then has none
    time_zone: str = "Asia/Shanghai"  # a server's own is often UTC
    minutes_before: int = 5  # the class ends, for opening
    minutes_after: int = 20  # and for closing
    is_on: bool = False  # for the courses whose staff have not chosen

    def hours_on(self, day: date, meeting: Meeting) -> Hours | None:
        """Return None if it is not held that day, or if its bells are unknown."""
        if not (day in meeting.dates if meeting.dates else self._is_held(day, meeting)):
            return None
        if isinstance(meeting.span, Hours):
            return meeting.span
        first, last = (self.bells.get(period) for period in meeting.span)
        return Hours(first[0], last[1]) if first and last else None

    def as_typed(self) -> dict[str, str]:
        off = (map(date.fromordinal, run) for run in runs(map(date.toordinal, self.days_off)))
        lines = {
            "bells": [f"{period} {Hours(*hours)}" for period, hours in sorted(self.bells.items())],
            "days_off": [f"{first}" + f" ~ {last}" * (first != last) for first, last in off],
            "swapped_days": [f"{day} = {of}" for day, of in sorted(self.swapped_days.items())],
        }
        typed = {name: "" if value is None else str(value) for name, value in self}
        return (
            typed
            | {name: "\n".join(each) for name, each in lines.items()}
            | {"is_on": "on" * self.is_on}
        )

    def _is_held(self, day: date, meeting: Meeting) -> bool:
        is_off = day in self.days_off or day in self.swapped_days.values()
        followed = self.swapped_days.get(day, None if is_off else day)
        if not (followed and self.first_monday and followed.weekday() == meeting.weekday):
            return False
        week = 1 + (followed - self.first_monday).days // 7
        is_in_term = week >= 1 and (week <= self.week_count or not meeting.lasts_all_term)
        return is_in_term and (week in meeting.weeks or not meeting.weeks)


class SchoolTimes(BaseModel):
    by_term: dict[str, TermTimes] = {}

    def of_term(self, term: str) -> TermTimes:
        """A term that is not set yet starts from the last one's bells, with nothing turned on."""
        if term in self.by_term:
            return self.by_term[term]
        last = self.by_term.get(max((it for it in self.by_term if it < term), default=""))
        lasting = {"bells", "time_zone", "minutes_before", "minutes_after"}
        return TermTimes(**last.model_dump(include=lasting)) if last else TermTimes()


def times_of(session: Session, term: str) -> TermTimes:
    return school_values.peek(session, SchoolTimes).of_term(term)


def read_times(database: Database, term: str) -> TermTimes:
    with database.reading() as session:
        return times_of(session, term)


def save_times(database: Database, staff: Staff, term: str, form: Mapping[str, str]) -> None:
    if not may_set_dates(staff):
        raise Forbidden("Your role does not allow this.")
    term, times = parse_term(term), _typed_times(form)
    with database.writing() as session:
        school, monday = school_values.load(session, SchoolTimes), times.first_monday
        calendar = calendar_of(session)
        if monday and term not in {calendar.term_on(monday + timedelta(days=n)) for n in (0, 6)}:
            raise BadInput("{day} is not in {term}. See the terms' dates.", day=monday, term=term)
        was, now = school.of_term(term).as_typed(), times.as_typed()
        if was != now:
            school_values.save(session, SchoolTimes(by_term=school.by_term | {term: times}))
            changed = "; ".join(plain(now[name]) or "-" for name in now if now[name] != was[name])
            audit.record(session, staff, audit.Action.SET_BELLS, f"{term}: {changed}")


def _typed_times(form: Mapping[str, str]) -> TermTimes:
    def number(name: str, least: int, most: int) -> int:
        typed = plain(form.get(name, "")) or str(TermTimes.model_fields[name].default)
        if not (re.fullmatch(r"\d{1,4}", typed) and least <= int(typed) <= most):
            raise BadInput(
                "“{typed}” must be from {least} to {most}.", typed=typed, least=least, most=most
            )
        return int(typed)

    typed_monday = plain(form.get("first_monday", ""))
    monday = date_in(typed_monday) if typed_monday else None
    if monday and monday.weekday():
        raise BadInput("{day} is not a Monday.", day=monday)
    times = TermTimes(
        first_monday=monday,
        week_count=number("week_count", 1, MAX_WEEK),
        bells=_bells(form.get("bells", "")),
        days_off=sorted({day for line in _lines(form.get("days_off", "")) for day in _days(line)}),
        swapped_days=dict(map(_swap, _lines(form.get("swapped_days", "")))),
        time_zone=_zone(plain(form.get("time_zone", "")) or TermTimes().time_zone),
        minutes_before=number("minutes_before", 0, MAX_MINUTES_BEFORE),
        minutes_after=number("minutes_after", 5, MAX_MINUTES_AFTER),
        is_on=bool(form.get("is_on")),
    )
    if times.is_on and not monday:
        raise BadInput("Give the Monday of week 1, or no lesson could open.")
    return times


def _lines(text: str) -> Iterator[str]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput("The times may have at most {limit:,} characters.", limit=MAX_CHARACTERS)
    return filter(None, map(str.strip, plain(text).split(";")))


def _bells(text: str) -> dict[int, tuple[time, time]]:
    bells: dict[int, tuple[time, time]] = {}
    for line in _lines(text):
        # As it is pasted from a sheet: 1 08:00 08:45.
        spelled = re.sub(r"(?<=:\d\d)[ ,](?=\d\d?:)", "-", line)
        terms = terms_in(re.sub(r"^(\d+)(?:[ .、,]+|: )", r"\1节 ", spelled))
        match [term for term in terms if term.kind not in (Kind.COMMA, Kind.STOP)]:
            case [Term(Kind.PERIODS, [(period, last)]), Term(Kind.HOURS, [hours])] if (
                period == last
            ):
                if period in bells:
                    raise BadInput("Period {period} is listed twice.", period=period)
                bells[period] = hours
            case _:
                raise BadInput("“{typed}” is not a period. Write it as 1 08:00-08:45.", typed=line)
    for (earlier, (_, end)), (later, (start, _)) in pairwise(sorted(bells.items())):
        if start < end:
            raise BadInput(
                "Period {later} begins before {earlier} ends.", later=later, earlier=earlier
            )
    return bells


def _days(line: str) -> list[date]:
    """Words beside the dates, such as 国庆节, are only a note."""
    if days := [day for term in terms_in(line) if term.kind is Kind.DATES for day in term.value]:
        return days
    raise BadInput("{typed} is not a date. Write it as 2026-09-07.", typed=line)


def _swap(line: str) -> tuple[date, date]:
    match _days(line):
        case [day, followed] if day != followed:
            return day, followed
    raise BadInput(
        "“{typed}” needs two dates: the day, and the day whose classes it has.", typed=line
    )


def _zone(name: str) -> str:
    if name not in available_timezones():
        raise BadInput("{typed} is not a time zone, such as Asia/Shanghai.", typed=name)
    return name
