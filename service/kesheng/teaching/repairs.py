"""The faults of rooms and equipment that students told of, in comments that are on show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import String, cast, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.feedback.readings import as_counted
from kesheng.feedback.texts import Found, comments_across, pools_across
from kesheng.opinion.digest import MIN_CONFIDENCE
from kesheng.opinion.topics import FAULTING, FAULTS, ROOM
from kesheng.paging import Page, paged
from kesheng.store.bulk import is_among
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, CourseRow, LessonRow
from kesheng.teaching.scope import Scope
from kesheng.text.masking import mask

PLACES_PER_PAGE = 30
LATEST_LESSONS = 10  # of those that told of one place
MAX_QUOTES = 3

# These two only spare the reading of most comments.
_MAY_FAULT_ROOM = LessonRow.tally[f"aspect/negative/{ROOM}"].as_integer().is_not(None) | (
    LessonRow.tally[f"aspect/mixed/{ROOM}"].as_integer().is_not(None)
)
_MAY_NAME_ROOM = cast(CommentRow.reading, String).contains(f'"{ROOM}"')


class Fault(NamedTuple):
    topic: str | None  # None for whatever no topic covers
    comment_count: int
    last_told: datetime | None  # the opening of that lesson. A pool tells no time
    quotes: list[str]  # the latest first


class Place(NamedTuple):
    room: str  # empty for one course that has none
    courses: list[CourseRow]
    faults: list[Fault]


class Repairs(NamedTuple):
    places: list[Place]  # rooms first, and of those the one last told of
    page: Page


class _Remark(NamedTuple):
    topic: str | None
    found: Found
    span: slice


def repairs(database: Database, scope: Scope, page_number: int = 1) -> Repairs:
    with database.reading() as session:
        courses = {course.id: course for course in scope.courses(session)}
        in_scope = is_among(database.dialect, LessonRow.course_id, list(courses))
        pooled = list(_remarks(pools_across(session, in_scope, _MAY_NAME_ROOM)))
        counts = in_scope & LessonRow.counts_for_course
        counts &= ~LessonRow.imported  # whose day is not known
        lessons = select(LessonRow.id, LessonRow.course_id).order_by(LessonRow.opened_at.desc())
        lesson_ids: dict[tuple[str, str], list[str]] = defaultdict(list)
        for lesson_id, course_id in session.execute(
            lessons.where(counts, LessonRow.shows_comments, _MAY_FAULT_ROOM)
        ):
            lesson_ids[_key(courses[course_id])].append(lesson_id)
        told = dict.fromkeys([*lesson_ids, *(_key(courses[it.found.course_id]) for it in pooled)])
        keys, page = paged(sorted(told, key=lambda key: not key[0]), page_number, PLACES_PER_PAGE)
        said = defaultdict(list)
        latest = [it for key in keys for it in lesson_ids[key][:LATEST_LESSONS]]
        for remark in (*_told_in(session, latest), *pooled):
            said[_key(courses[remark.found.course_id])].append(remark)
        places = [_place(key[0], said[key], courses) for key in keys if said[key]]
    if places:
        with database.writing() as session:
            audit.record(session, scope.staff, audit.Action.READ_REPAIRS, str(scope))
    return Repairs(places, page)


def _key(course: CourseRow) -> tuple[str, str]:
    return course.room, "" if course.room else course.id


def _told_in(session: Session, lesson_ids: Sequence[str]) -> Iterator[_Remark]:
    lessons = is_among(session.get_bind().dialect, LessonRow.id, lesson_ids)
    return _remarks(comments_across(session, lessons, _MAY_NAME_ROOM))


def _remarks(comments: Iterable[Found]) -> Iterator[_Remark]:
    for found in comments:
        for remark in as_counted(found.row).remarks:
            is_fault = remark.kind in FAULTING and remark.confidence >= MIN_CONFIDENCE
            if is_fault and ROOM in remark.aspects:
                fault = FAULTS.get(remark.topic or "")
                topic = remark.topic if fault and fault.aspect == ROOM else None
                yield _Remark(topic, found, slice(remark.start, remark.end))


def _place(room: str, remarks: Sequence[_Remark], courses: dict[str, CourseRow]) -> Place:
    by_topic = defaultdict(list)
    for remark in remarks:
        by_topic[remark.topic].append(remark)
    taught = [courses[key] for key in dict.fromkeys(each.found.course_id for each in remarks)]
    return Place(room, taught, [_fault(topic, said) for topic, said in by_topic.items()])


def _fault(topic: str | None, remarks: Sequence[_Remark]) -> Fault:
    quotes: dict[str, None] = {}
    for _, found, span in remarks:
        if len(quotes) < MAX_QUOTES:
            quotes[mask(as_counted(found.row).text)[span]] = None
    comments, latest = {each.found.row for each in remarks}, remarks[0].found.lesson
    return Fault(topic, len(comments), latest.opened_at if latest else None, list(quotes))
