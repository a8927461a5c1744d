"""Queries on a whole term, which may hold a million comments. None of them loads a comment."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import String, bindparam, cast, func, or_, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import CourseRow, LessonRow, LessonState


class Snapshot(NamedTuple):
    course_id: str
    opened_at: datetime
    figures: str  # as JSON


_COUNTS = ~LessonRow.self_reported  # a teacher's own file cannot raise the course's score
_SNAPSHOTS = (
    select(LessonRow.course_id, LessonRow.opened_at, cast(LessonRow.snapshot, String))
    .where(_COUNTS, LessonRow.snapshot.is_not(None))
    .order_by(LessonRow.opened_at)
)


def lesson_counts(session: Session, term: str) -> dict[str, int]:
    query = (
        select(LessonRow.course_id, func.count())
        .where(_COUNTS, LessonRow.course_id.in_(select(CourseRow.id).filter_by(term=term)))
        .group_by(LessonRow.course_id)
    )
    return dict(session.execute(query).all())


def course_snapshots(session: Session, course_id: str) -> list[Snapshot]:
    """The earliest first."""
    rows = session.execute(_SNAPSHOTS.where(LessonRow.course_id == course_id))
    return list(map(Snapshot._make, rows))


def kept_standings(session: Session, term: str) -> dict[str, str]:
    rows = session.execute(select(CourseRow.id, CourseRow.standing).filter_by(term=term))
    return {course_id: standing for course_id, standing in rows if standing}


def fill_in_standings(session: Session, standings: Mapping[str, str]) -> None:
    """Where there is none. One that a closing lesson has stored meanwhile is newer."""
    query = update(CourseRow).filter_by(id=bindparam("course_id"), standing=None)
    rows = [{"course_id": course_id, "standing": text} for course_id, text in standings.items()]
    session.connection().execute(query, rows)


def unkept_snapshots(session: Session, term: str) -> dict[str, list[Snapshot]]:
    """Those of each course that has no kept standing, or a lesson whose figures still move."""
    moving = select(LessonRow.course_id).where(
        LessonRow.state.in_([LessonState.OPEN, LessonState.CLOSING]),
        LessonRow.snapshot.is_not(None),
    )
    is_unkept = or_(CourseRow.standing.is_(None), CourseRow.id.in_(moving.correlate(None)))
    courses = select(CourseRow.id).filter_by(term=term).where(is_unkept)
    by_course = defaultdict(list)
    for row in session.execute(_SNAPSHOTS.where(LessonRow.course_id.in_(courses))):
        by_course[row.course_id].append(Snapshot._make(row))
    return by_course
