"""The moments at which a course's lessons open by themselves, and its staff's say in that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.bells import TermTimes, times_of
from kesheng.courses.corrections import describe, locked_courses
from kesheng.courses.meeting_terms import date_in, plain
from kesheng.courses.meeting_text import meetings_in, stored_meetings
from kesheng.courses.meetings import MAX_WEEK, Periods, written
from kesheng.errors import BadInput, Conflict
from kesheng.store.database import Database
from kesheng.store.schedule_schema import ScheduleRow
from kesheng.store.schema import CourseRow

# Meetings this close together are one, and a lesson that opens this long before is theirs.
SHORT_BREAK = timedelta(minutes=30)
DAYS_AHEAD = 7 * (MAX_WEEK + 10)  # a term may be dated well before its first week


class Sitting(NamedTuple):
    """A sitting is a class on one day. Its moments are in the school's time zone."""

    start: datetime
    end: datetime
    opens_at: datetime
    closes_at: datetime
    room: str

    @property
    def day(self) -> date:
        return self.start.date()

    def overlaps(self, other: "Sitting") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Schedule:
    term_times: TermTimes
    times: str  # as `meetings.written` gives them
    is_corrected: bool
    is_on: bool
    skipped_days: Sequence[str]

    @classmethod
    def of(cls, term_times: TermTimes, listed_times: str, row: ScheduleRow | None) -> Self:
        if row is None:
            return cls(term_times, listed_times, False, term_times.is_on, ())
        is_corrected = row.corrected_times == listed_times
        times = row.own_times if is_corrected else listed_times
        is_on = term_times.is_on if row.is_on is None else row.is_on
        return cls(term_times, times, is_corrected, is_on, row.skipped_days or ())

    @property
    def lacks_first_monday(self) -> bool:
        is_weekly = any(not each.dates for each in stored_meetings(self.times))
        return is_weekly and not self.term_times.first_monday

    @property
    def periods_without_bells(self) -> list[int]:
        spans = (it.span for it in stored_meetings(self.times) if isinstance(it.span, Periods))
        return sorted({period for span in spans for period in span} - self.term_times.bells.keys())

    def skips(self, sitting: Sitting) -> bool:
        return str(sitting.day) in self.skipped_days

    def opens(self, sitting: Sitting) -> bool:
        return self.is_on and not self.skips(sitting)

    def current(self, now: datetime) -> Sitting | None:
        """Return the sitting to which a lesson that opens now belongs."""
        today = self.sittings_from(now, days_ahead=1)
        return max((it for it in today if it.start - SHORT_BREAK <= now), default=None)

    def opening_at(self, now: datetime) -> Sitting | None:
        today = self.sittings_from(now, days_ahead=1)
        return max((it for it in today if it.opens_at <= now and self.opens(it)), default=None)

    def sittings_from(self, now: datetime, days_ahead: int = DAYS_AHEAD) -> Iterator[Sitting]:
        """Yield those whose feedback is not yet over, in order. Yesterday's may pass midnight."""
        today = now.astimezone(ZoneInfo(self.term_times.time_zone)).date()
        for ahead in range(-1, days_ahead) if self.times else ():
            day = today + timedelta(days=ahead)
            yield from (each for each in self.sittings_on(day) if now < each.closes_at)

    def sittings_on(self, day: date) -> list[Sitting]:
        term, found = self.term_times, list[Sitting]()
        held = ((term.hours_on(day, each), each.room) for each in stored_meetings(self.times))
        for hours, room in sorted((hours, room) for hours, room in held if hours):
            start, end = (datetime.combine(day, it, ZoneInfo(term.time_zone)) for it in hours)
            if found and start <= found[-1].end + SHORT_BREAK:
                if end < found[-1].end:
                    continue
                start = found.pop().start
            opens_at = max(start, end - timedelta(minutes=term.minutes_before))
            closes_at = end + timedelta(minutes=term.minutes_after)
            found.append(Sitting(start, end, opens_at, closes_at, room))
        return found


def schedule_of(session: Session, course: CourseRow) -> Schedule:
    row = session.get(ScheduleRow, course.id, populate_existing=True)
    return Schedule.of(times_of(session, course.term), course.times, row)


def row_of(session: Session, course_id: str) -> ScheduleRow:
    """The caller holds the course's lock."""
    if (row := session.get(ScheduleRow, course_id)) is None:
        session.add(row := ScheduleRow(course_id=course_id))
        session.flush()
    return row


def correct_times(database: Database, staff: Staff, course_id: str, typed: str) -> None:
    """A blank brings the timetable's back."""
    times = written(meetings_in(typed))
    with database.writing() as session:
        course, row = _to_change(session, staff, course_id)
        if schedule_of(session, course).times != (times or course.times):
            is_own = times not in ("", course.times)
            row.own_times, row.corrected_times = (times, course.times) if is_own else ("", None)
            detail = plain(times or course.times) or "-"
            audit.record(session, staff, audit.Action.SET_TIMES, describe(course), detail)


def switch(database: Database, staff: Staff, course_id: str, *, is_on: bool) -> None:
    with database.writing() as session:
        course, row = _to_change(session, staff, course_id)
        if is_on and not schedule_of(session, course).times:
            raise BadInput("Enter the course's times first.")
        if row.is_on != is_on:
            row.is_on = is_on
            done = audit.Action.START_SCHEDULE if is_on else audit.Action.STOP_SCHEDULE
            audit.record(session, staff, done, describe(course))


def skip(database: Database, staff: Staff, course_id: str, typed: str, *, skips: bool) -> None:
    day = str(date_in(plain(typed)))
    with database.writing() as session:
        course, row = _to_change(session, staff, course_id)
        if skips and not schedule_of(session, course).sittings_on(date.fromisoformat(day)):
            raise BadInput("The course does not meet on {day}.", day=day)
        if (day in row.skipped_days) != skips:
            row.skipped_days = sorted({*row.skipped_days} ^ {day})
            done = audit.Action.SKIP_DAY if skips else audit.Action.UNSKIP_DAY
            audit.record(session, staff, done, describe(course), day)


def pass_on(session: Session, source: CourseRow, heir: CourseRow) -> None:
    """Let a course that takes another over go on at its times, unless it has chosen its own."""
    has_own, old = session.get(ScheduleRow, heir.id), session.get(ScheduleRow, source.id)
    heir.times = heir.times or source.times
    if old and not has_own:
        kept = "is_on", "own_times", "corrected_times", "skipped_days", "settled_opening"
        session.add(ScheduleRow(course_id=heir.id, **{name: getattr(old, name) for name in kept}))


def _to_change(session: Session, staff: Staff, course_id: str) -> tuple[CourseRow, ScheduleRow]:
    (course,) = locked_courses(session, staff, course_id)
    if course.is_archived:
        raise Conflict("This course is archived.")
    return course, row_of(session, course.id)
