"""Where a course stands after its lessons. A closed lesson never changes, so this is remembered."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary, summarize
from kesheng.store import term_queries
from kesheng.store.database import Database
from kesheng.store.term_queries import Lessons

REMEMBERED_COURSES = 20_000  # a large university's two terms


@dataclass(frozen=True)
class Standing:
    summary: Summary
    lesson_count: int
    fall: float | None
    has_more_responses_than_students: bool
    by_model: dict[str | None, Summary]
    latest_model: tuple[datetime, str] | None  # with the opening of the lesson that it read


UNUSED = Standing(rollup.course_summary([]), 0, None, False, {}, None)


def standing_of(database: Database, course_id: str, lessons: Lessons | None) -> Standing:
    if lessons is None:
        return UNUSED
    return (_add_up if lessons.unclosed else _remembered)(database, course_id, lessons)


def _add_up(database: Database, course_id: str, lessons: Lessons) -> Standing:
    with database.reading() as session:
        rows = term_queries.counted_snapshots(session, course_id, lessons.last_opened_at)
    counted = [Summary.model_validate(each) if each else summarize([]) for _, each in rows]
    readings = [(opened_at, each["model_version"]) for opened_at, each in rows if each]
    summary = rollup.course_summary(counted)
    models = {model for _, model in readings}
    return Standing(
        summary=summary,
        lesson_count=len(counted),
        fall=rollup.fall(counted),
        has_more_responses_than_students=any(each.outnumbers_class for each in counted),
        by_model={
            model: summary
            if len(models) == 1
            else rollup.course_summary([each for each in counted if each.model_version == model])
            for model in models
        },
        latest_model=readings[-1] if readings else None,
    )


_remembered = lru_cache(REMEMBERED_COURSES)(_add_up)
