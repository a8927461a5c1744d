"""Where a course stands after its lessons.

A term's lessons take many seconds to add up, so each course keeps its sum. A migration must empty
that column whenever the same lessons would now add up to another `Standing`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from pydantic import Field
from sqlalchemy import Row, String, bindparam, cast, select, update
from sqlalchemy.orm import Session

from kesheng.feedback.snapshots import Snapshot
from kesheng.opinion import rollup
from kesheng.opinion.comment import Document
from kesheng.opinion.grade import Summary
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow, LessonRow, LessonState

REMEMBERED_COURSES = 20_000  # a large university's two terms
COURSES_AT_A_TIME = 500  # in one short transaction

_SNAPSHOTS = (
    select(LessonRow.course_id, LessonRow.opened_at, cast(LessonRow.snapshot, String).label("json"))
    .where(LessonRow.counts_for_course, LessonRow.snapshot.is_not(None))
    .order_by(LessonRow.opened_at)
)


class Standing(Document):
    summary: Summary
    fall: float | None
    latest_model: tuple[datetime, str] | None  # with the opening of the lesson that it read
    by_model: dict[str, Summary]  # if several have read its lessons
    lapses: dict[str, int] = Field(default_factory=dict)  # lessons in which a group told of each

    def as_read_by(self, model: str) -> Summary | None:
        return self.summary if model == self.summary.model_version else self.by_model.get(model)


def keep_standing(session: Session, course_id: str) -> None:
    """Call it in the transaction that changes what a closed lesson adds to its course."""
    # With the lock, the later of two lessons that close together sees the earlier.
    if course := get_row(session, CourseRow, course_id):
        snapshots = session.execute(_SNAPSHOTS.where(LessonRow.course_id == course_id)).all()
        course.standing = _add_up(snapshots).model_dump_json()


def forget_standings(session: Session, course_ids: Sequence[str]) -> None:
    """This is for more courses than one transaction can add up. Readers then add them up."""
    session.execute(update(CourseRow).where(CourseRow.id.in_(course_ids)).values(standing=None))


def standings_in(database: Database, term: str) -> dict[str, Standing]:
    """Return them by the course's id. A course that is left out has `NO_STANDING`."""
    moving = select(LessonRow.course_id).where(
        LessonRow.state.in_([LessonState.OPEN, LessonState.CLOSING]),
        LessonRow.snapshot.is_not(None),
    )
    in_term = select(CourseRow.id).filter_by(term=term)
    unkept = in_term.where(CourseRow.standing.is_(None) | CourseRow.id.in_(moving.correlate(None)))
    by_course = defaultdict(list)
    with database.reading() as session:
        stored = session.execute(in_term.add_columns(CourseRow.standing))
        kept = {course_id: standing for course_id, standing in stored if standing}
        for row in session.execute(_SNAPSHOTS.where(LessonRow.course_id.in_(unkept))):
            by_course[row.course_id].append(row)
    added_up = {course_id: _add_up(snapshots) for course_id, snapshots in by_course.items()}
    with suppress(DatabaseUnavailable):
        _fill_in(database, {key: added_up[key] for key in added_up.keys() - kept})
    return {course_id: _parsed(text) for course_id, text in kept.items()} | added_up


def _fill_in(database: Database, standings: dict[str, Standing]) -> None:
    """Store what a migration emptied, since no lesson of a past term will close and do so."""
    # One that a closing lesson has stored meanwhile is newer.
    where_empty = update(CourseRow).filter_by(id=bindparam("key"), standing=None)
    rows = [{"key": key, "standing": standings[key].model_dump_json()} for key in sorted(standings)]
    for at in range(0, len(rows), COURSES_AT_A_TIME):
        with database.writing_in_bulk() as session:
            session.connection().execute(where_empty, rows[at : at + COURSES_AT_A_TIME])


def _add_up(snapshots: Sequence[Row[str, datetime, str]]) -> Standing:
    lessons = [Snapshot.model_validate_json(each.json) for each in snapshots]
    models = {each.model_version for each in lessons}
    return Standing(
        summary=rollup.course_summary(lessons),
        fall=rollup.fall(lessons),
        latest_model=(snapshots[-1].opened_at, lessons[-1].model_version) if lessons else None,
        by_model={
            model: rollup.course_summary([each for each in lessons if each.model_version == model])
            for model in models
            if len(models) > 1
        },
        lapses=Counter(fault for each in lessons for fault in each.lapses),
    )


_parsed = lru_cache(REMEMBERED_COURSES)(Standing.model_validate_json)
NO_STANDING = _add_up([])
