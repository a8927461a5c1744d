"""Searches the comments on show across a term's courses.

There is no index, since that would be a copy of the words for a withdrawal to miss. So a search
reads course after course for a moment, and says where the next one is to go on.
"""

import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, select, true
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.errors import BadInput
from kesheng.feedback.readings import TEXT
from kesheng.feedback.texts import Found, LessonName, comments_across, pools_across
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, CourseRow, LessonRow
from kesheng.teaching.lesson_report import COMMENTS_PER_PAGE, ShownComment, says
from kesheng.teaching.scope import Scope

MAX_CHARACTERS = 100
TURN_S = 0.5
# Either database finds these whatever their case. A mask's * is not among them.
_PLAIN = re.compile("[a-z0-9一-鿿]+")


class Hit(NamedTuple):
    comment: ShownComment
    course: CourseRow
    lesson: LessonName | None


class Position(NamedTuple):
    course: int = 0  # how many are done with
    hit: int = 0  # and how many of the next one's hits


class Findings(NamedTuple):
    hits: list[Hit]
    rest: Position | None
    course_count: int


def search(database: Database, scope: Scope, words: str, start: Position) -> Findings:
    if len(words) > MAX_CHARACTERS:
        raise BadInput("A search may have at most {limit} characters.", limit=MAX_CHARACTERS)
    if not (wanted := words.casefold().split()):
        return Findings([], None, 0)
    with database.reading() as session:
        findings = _take_turn(session, scope.courses(session), wanted, start)
    if findings.hits or not any(start):
        with database.writing() as session:
            audit.record(session, scope.staff, audit.Action.SEARCH_COMMENTS, str(scope), words)
    return findings


def _take_turn(
    session: Session, courses: Sequence[CourseRow], wanted: Sequence[str], start: Position
) -> Findings:
    # This only spares the masking of most comments. What is found rests on the masked text.
    may_say = and_(true(), *map(TEXT.icontains, _PLAIN.findall(" ".join(wanted))))
    hits: list[Hit] = []
    (first, skipped), ends_s = (max(0, each) for each in start), time.monotonic() + TURN_S
    for number, course in enumerate(courses[first:], first):
        if number > first and time.monotonic() > ends_s:
            return Findings(hits, Position(number), len(courses))
        for seen, (row, _, lesson) in enumerate(_found(session, course, wanted, may_say)):
            if len(hits) == COMMENTS_PER_PAGE:
                return Findings(hits, Position(number, seen), len(courses))
            if seen >= skipped:
                hits.append(Hit(ShownComment.of(row), course, lesson))
        skipped = 0
    return Findings(hits, None, len(courses))


def _found(
    session: Session, course: CourseRow, wanted: Sequence[str], may_say: ColumnElement[bool]
) -> Iterator[Found]:
    # Asked by the course's id, SQLite would start from every pool in the school.
    own = select(LessonRow.id).filter_by(course_id=course.id).correlate(None)
    for across in (comments_across, pools_across):
        found = across(session, CommentRow.lesson_id.in_(own), may_say)
        yield from (each for each in found if says(each.row, wanted))
