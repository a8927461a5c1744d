"""Lessons that open by the timetable. They close at `closes_at`, as every lesson does."""

import random
from collections.abc import Iterator, Mapping
from datetime import datetime
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.courses.bells import times_of
from kesheng.courses.catalogue import course_for
from kesheng.courses.parts import lock_class, parts_of_class, why_no_lessons
from kesheng.courses.schedule import SHORT_BREAK, Schedule, Sitting, row_of, schedule_of
from kesheng.courses.terms import current_term
from kesheng.feedback.lessons import lessons_of, start_lesson
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schedule_schema import ScheduleRow
from kesheng.store.schema import CourseRow, LessonRow, UserRow, utc_now

LESSONS_PER_SWEEP = 50
SITTINGS_SHOWN = 8


class Outlook(StrEnum):
    OPENS = "opens"
    OFF = "off"
    SKIPPED = "skipped"
    CLASHES = "clashes"  # with a colleague's part, so nobody knows for whom it would count
    SERVED = "served"  # it has had its lesson


class Coming(NamedTuple):
    sitting: Sitting
    outlook: Outlook


class Timing(NamedTuple):
    course: CourseRow
    schedule: Schedule
    coming: list[Coming]
    rotates: bool  # the code, which must then be on the screen

    @property
    def next_opening(self) -> datetime | None:
        return next(
            (it.sitting.opens_at for it in self.coming if it.outlook is Outlook.OPENS), None
        )


def open_due(database: Database, settings: Settings) -> bool:
    """Open some that are due, each in a transaction of its own. Return whether more wait."""
    with database.reading() as session:
        due = list(_due(session, utc_now()))
    # At random, so that several servers share the work, and a course that fails stops no other.
    for course_id in random.sample(due, min(len(due), LESSONS_PER_SWEEP)):
        with database.writing_in_bulk() as session:
            _open(session, settings, course_id)
    return len(due) > LESSONS_PER_SWEEP


def read_timing(database: Database, staff: Staff, course_id: str) -> Timing:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        coming = list(islice(_coming(session, course, utc_now()), SITTINGS_SHOWN))
        last = select(LessonRow.rotates).filter_by(course_id=course.id, is_hidden=False)
        rotates = session.scalar(last.order_by(LessonRow.opened_at.desc()).limit(1))
        return Timing(course, schedule_of(session, course), coming, bool(rotates))


def next_opening(database: Database, courses: list[CourseRow]) -> datetime | None:
    with database.reading() as session:
        now = utc_now()
        firsts = (
            next((it for it in _coming(session, each, now) if it.outlook is Outlook.OPENS), None)
            for each in courses
            if schedule_of(session, each).is_on
        )
        return min((first.sitting.opens_at for first in firsts if first), default=None)


def _due(session: Session, now: datetime) -> Iterator[str]:
    term_times = times_of(session, term := current_term(session))
    turned_on = (
        select(CourseRow.id, CourseRow.times, ScheduleRow)
        .select_from(CourseRow)
        .filter_by(term=term, is_archived=False, is_deleted=False)
        .join(CourseRow.teacher)
        .outerjoin(ScheduleRow, ScheduleRow.course_id == CourseRow.id)
        .where(UserRow.active, func.coalesce(ScheduleRow.is_on, term_times.is_on))
    )
    for course_id, times, row in session.execute(turned_on):
        schedule = Schedule.of(term_times, times, row)
        sitting = schedule.opening_at(now)
        if sitting and not (row and row.settled_opening == sitting.opens_at):
            yield course_id


def _open(session: Session, settings: Settings, course_id: str) -> None:
    if seen := session.get(CourseRow, course_id):
        lock_class(session, seen)
    if (course := get_row(session, CourseRow, course_id)) is None:
        return
    if (sitting := schedule_of(session, course).opening_at(utc_now())) is None:
        return
    row_of(session, course.id).settled_opening = sitting.opens_at
    schedules = _schedules(session, course)
    if course.id not in schedules or why_no_lessons(course, current_term(session)):
        return
    if _outlook(session, course, schedules, sitting) is Outlook.OPENS:
        lesson = start_lesson(session, settings, course, lessons_of(session, course.id))
        lesson.is_scheduled, lesson.room, lesson.closes_at = True, sitting.room, sitting.closes_at


def _coming(session: Session, course: CourseRow, now: datetime) -> Iterator[Coming]:
    schedules = _schedules(session, course)
    if course.id in schedules and course.term >= current_term(session):
        for sitting in schedules[course.id].sittings_from(now):
            yield Coming(sitting, _outlook(session, course, schedules, sitting))


def _schedules(session: Session, course: CourseRow) -> dict[str, Schedule]:
    """Return those of the class's parts in which someone could be teaching, by their ids."""
    return {
        part.id: schedule_of(session, part)
        for part in parts_of_class(session, course)
        if part.teacher and part.teacher.active and not part.is_archived
    }


def _outlook(
    session: Session, course: CourseRow, schedules: Mapping[str, Schedule], sitting: Sitting
) -> Outlook:
    own = schedules[course.id]
    if sitting.start - SHORT_BREAK <= utc_now() and _is_served(session, course, sitting):
        return Outlook.SERVED
    if not own.opens(sitting):
        return Outlook.SKIPPED if own.skips(sitting) else Outlook.OFF
    others = (each for part_id, each in schedules.items() if part_id != course.id)
    at_once = (it for each in others for it in each.sittings_on(sitting.day) if each.opens(it))
    return Outlook.CLASHES if any(map(sitting.overlaps, at_once)) else Outlook.OPENS


def _is_served(session: Session, course: CourseRow, sitting: Sitting) -> bool:
    """One that its teacher has closed or deleted counts too, so that nobody is overruled."""
    is_the_class = LessonRow.course_id.in_([part.id for part in parts_of_class(session, course)])
    is_for_it = LessonRow.opened_at.between(sitting.start - SHORT_BREAK, sitting.closes_at)
    is_still_open = (LessonRow.opened_at < sitting.end) & (LessonRow.closes_at > sitting.end)
    is_real = ~LessonRow.is_trial & ~LessonRow.imported
    return bool(
        session.scalar(select(exists().where(is_the_class, is_real, is_for_it | is_still_open)))
    )
