"""Where a course stands after its lessons.

A term's lessons take many seconds to add up, so each course keeps its sum. A migration must empty
that column whenever the same lessons would now add up to another `Standing`.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from pydantic import Field
from sqlalchemy.orm import Session

from kesheng.classroom.attendance import LessonSnapshot
from kesheng.opinion import rollup
from kesheng.opinion.comment import Document
from kesheng.opinion.grade import Summary
from kesheng.store import term_queries
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.schema import CourseRow
from kesheng.store.term_queries import Snapshot

REMEMBERED_COURSES = 20_000  # a large university's two terms


class Standing(Document):
    summary: Summary
    fall: float | None
    has_more_responses_than_students: bool
    latest_model: tuple[datetime, str] | None  # with the opening of the lesson that it read
    by_model: dict[str, Summary]  # if several have read its lessons
    lapses: dict[str, int] = Field(default_factory=dict)  # lessons in which a group told of each

    def as_read_by(self, model: str) -> Summary | None:
        return self.summary if model == self.summary.model_version else self.by_model.get(model)


def keep_standing(session: Session, course: CourseRow) -> None:
    """Call it in the transaction that closes or deletes a lesson."""
    course.standing = _add_up(term_queries.course_snapshots(session, course.id)).model_dump_json()


def standings_in(database: Database, term: str) -> dict[str, Standing]:
    """By the course's id. A course that is left out has `NO_STANDING`."""
    with database.reading() as session:
        kept = term_queries.kept_standings(session, term)
        unkept = term_queries.unkept_snapshots(session, term)
    added_up = {course_id: _add_up(snapshots) for course_id, snapshots in unkept.items()}
    # After a migration. No lesson of a past term will close, and so fill them in.
    if missing := {each: added_up[each].model_dump_json() for each in added_up.keys() - kept}:
        with suppress(DatabaseUnavailable), database.writing() as session:
            term_queries.fill_in_standings(session, missing)
    return {course_id: _parsed(text) for course_id, text in kept.items()} | added_up


def _add_up(snapshots: Sequence[Snapshot]) -> Standing:
    lessons = [LessonSnapshot.model_validate_json(each.figures) for each in snapshots]
    models = {each.model_version for each in lessons}
    return Standing(
        summary=rollup.course_summary(lessons),
        fall=rollup.fall(lessons),
        has_more_responses_than_students=any(each.outnumbers_class for each in lessons),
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
