"""Where a course stands after its lessons.

A term's lessons take many seconds to add up, so each course keeps its sum. A migration must empty
that column whenever the same lessons would now add up to another `Standing`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from pydantic import Field
from sqlalchemy import Row, String, bindparam, cast, select, update
from sqlalchemy.orm import Session

from kesheng.feedback.snapshots import Snapshot, scored_by
from kesheng.opinion import rollup
from kesheng.opinion.comment import Document
from kesheng.opinion.grade import Summary
from kesheng.school_model.pins import compared_version
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow, LessonRow, LessonState, random_id

REMEMBERED_COURSES = 20_000  # a large university's two terms
COURSES_AT_A_TIME = 500  # in one short transaction

_FORGOTTEN = "?"  # in place of a sum, and followed by a stamp that tells each time from the last

_SNAPSHOTS = (
    select(LessonRow.course_id, LessonRow.imported, LessonRow.reread_by)
    .add_columns(cast(LessonRow.snapshot, String), cast(LessonRow.second_snapshot, String))
    .where(LessonRow.counts_for_course)
    .where(LessonRow.snapshot.is_not(None) | LessonRow.second_snapshot.is_not(None))
    .order_by(LessonRow.opened_at)
)


class Standing(Document):
    """This is a course's sum, of the lessons that one version of the model has read."""

    summary: Summary
    fall: float | None  # without imports, whose date is not when students spoke
    rise: float | None = None
    lapses: dict[str, int] = Field(default_factory=dict)  # lessons in which a group told of each
    faults: dict[str, int] = Field(default_factory=dict)  # the same for every fault
    unitemised: int = 0  # lessons that were summed up before their faults were kept
    waiting: int = 0  # lessons that only another version has read. Their lapses are told even so


class _Standings(Document):
    by_model: dict[str, Standing]
    foreseen: dict[str, Standing]  # were its term switched to the model that is rereading it
    lapses: dict[str, int]
    lesson_count: int

    def under(self, version: str | None) -> Standing:
        unread = {"lapses": self.lapses, "waiting": self.lesson_count}
        return self.by_model.get(version or "") or NO_STANDING.model_copy(update=unread)

    def after_switch_to(self, version: str) -> Standing:
        return self.foreseen.get(version) or self.under(version)


def keep_standing(session: Session, course_id: str) -> None:
    """Call it in the transaction that changes what a closed lesson adds to its course."""
    # With the lock, the later of two lessons that close together sees the earlier.
    if course := get_row(session, CourseRow, course_id):
        snapshots = session.execute(_SNAPSHOTS.where(LessonRow.course_id == course_id)).all()
        course.standing = _add_up(snapshots).model_dump_json()


def forget_standings(session: Session, course_ids: Sequence[str]) -> None:
    """This is for more courses than one transaction can add up. Readers then add them up."""
    courses = update(CourseRow).where(CourseRow.id.in_(course_ids))
    session.execute(courses.values(standing=_FORGOTTEN + random_id()))


def standings_in(database: Database, term: str) -> dict[str, Standing]:
    """Return them by the course's id, under the term's model. One left out has `NO_STANDING`."""
    version, sums = _sums_in(database, term)
    return {course_id: each.under(version) for course_id, each in sums.items()}


def standings_foreseen(database: Database, term: str, version: str) -> dict[str, Standing]:
    """Return what they would be, were the term switched to the model that has reread it."""
    _, sums = _sums_in(database, term)
    return {course_id: each.after_switch_to(version) for course_id, each in sums.items()}


def _sums_in(database: Database, term: str) -> tuple[str | None, dict[str, _Standings]]:
    moving = select(LessonRow.course_id).where(
        LessonRow.state.in_([LessonState.OPEN, LessonState.CLOSING]),
        LessonRow.snapshot.is_not(None),
    )
    in_term = select(CourseRow.id).filter_by(term=term)
    is_empty = CourseRow.standing.is_(None) | CourseRow.standing.startswith(_FORGOTTEN)
    unkept = in_term.where(is_empty | CourseRow.id.in_(moving.correlate(None)))
    by_course = defaultdict(list)
    with database.reading() as session:
        version = compared_version(session, term)
        sums = select(CourseRow.id, CourseRow.standing).filter_by(term=term)
        stored = dict(session.execute(sums).all())
        kept = {key: it for key, it in stored.items() if it and not it.startswith(_FORGOTTEN)}
        for row in session.execute(_SNAPSHOTS.where(LessonRow.course_id.in_(unkept))):
            by_course[row.course_id].append(row)
    added_up = {course_id: _add_up(snapshots) for course_id, snapshots in by_course.items()}
    with suppress(DatabaseUnavailable):
        _fill_in(database, {key: added_up[key] for key in added_up.keys() - kept}, stored)
    return version, {course_id: _parsed(text) for course_id, text in kept.items()} | added_up


def _fill_in(
    database: Database, standings: Mapping[str, _Standings], as_read: Mapping[str, str | None]
) -> None:
    """Store what was emptied, since no lesson of a past term will close and do so."""
    # If it has been stored or forgotten anew meanwhile, this sum is out of date.
    is_unchanged = CourseRow.standing.is_not_distinct_from(bindparam("as_read"))
    where_empty = update(CourseRow).filter_by(id=bindparam("key")).where(is_unchanged)
    rows = [
        {"key": key, "as_read": as_read.get(key), "standing": standings[key].model_dump_json()}
        for key in sorted(standings)
    ]
    for at in range(0, len(rows), COURSES_AT_A_TIME):
        with database.writing_in_bulk() as session:
            session.connection().execute(where_empty, rows[at : at + COURSES_AT_A_TIME])


def _add_up(rows: Sequence[Row[str, bool, str | None, str, str]]) -> _Standings:
    lessons = [(_snapshot(own), _snapshot(second), by) for *_, by, own, second in rows]
    scored = [own for own, _, _ in lessons if own]
    lapses = Counter(fault for each in scored for fault in each.lapses)

    def standing(snapshots: Iterable[Snapshot | None]) -> Standing:
        pairs = [(it, row.imported) for it, row in zip(snapshots, rows, strict=True) if it]
        read, spoken = [it for it, _ in pairs], [it for it, is_imported in pairs if not is_imported]
        summary, waiting = rollup.course_summary(read), max(0, len(scored) - len(read))
        return Standing(
            summary=summary,
            fall=rollup.fall(spoken),
            rise=rollup.rise(spoken),
            lapses=lapses,
            faults=Counter(fault for each in read for fault in each.faults or ()),
            unitemised=sum(each.faults is None for each in read),
            waiting=waiting,
        )

    def foreseen(version: str) -> Standing:
        return standing(
            next((it for it in both if it and it.model_version == version), None)
            for *both, _ in lessons
        )

    versions = {it.model_version for own, second, _ in lessons for it in (own, second) if it}
    return _Standings(
        by_model={
            version: standing(scored_by(version, *lesson) for lesson in lessons)
            for version in filter(None, versions)
        },
        foreseen={by: foreseen(by) for by in {by for _, _, by in lessons} if by},
        lapses=lapses,
        lesson_count=len(scored),
    )


def _snapshot(stored: str | None) -> Snapshot | None:
    return Snapshot.model_validate_json(stored) if stored else None


_parsed = lru_cache(REMEMBERED_COURSES)(_Standings.model_validate_json)
NO_STANDING = Standing(summary=rollup.course_summary([]), fall=None)
