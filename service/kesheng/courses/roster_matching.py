"""Finds the courses that a roster file means, by code or name, class and teacher."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from kesheng.courses.roster_files import Listing, plain_number
from kesheng.courses.terms import parse_term
from kesheng.errors import BadInput
from kesheng.store.schema import CourseRow
from kesheng.tables.table import fold


def term_of(listing: Listing, usual: str) -> str:
    for written in (listing.term, f"{listing.year}-{listing.term}"):
        with suppress(BadInput):
            return parse_term(written)
    return usual


def fits(listing: Listing, course: CourseRow) -> bool:
    """Say whether the course and the class agree, as far as both sides name them."""
    if listing.code and course.code:
        is_same = plain_number(listing.code) == plain_number(course.code)
    elif listing.course:
        is_same = fold(listing.course) in (fold(course.name), fold(course.title))
    else:
        is_same = not listing.code
    has_sections = listing.section and course.section
    return is_same and (not has_sections or _overlap(listing.section, course.section))


def is_taught_by(listing: Listing, course: CourseRow) -> bool:
    if not (course.teacher and (listing.teacher or listing.staff_number)):
        return True
    by_name = listing.teacher and _overlap(listing.teacher, course.teacher.name)
    # An account that was made without a staff number has its holder's name for one.
    if listing.staff_number and re.search(r"\d", course.teacher.username):
        return _overlap(listing.staff_number, course.teacher.username)
    return bool(by_name)


class Matcher:
    def __init__(self, courses: Iterable[CourseRow], usual_term: str) -> None:
        self._usual_term = usual_term
        self._named: dict[tuple[str, str], dict[str, CourseRow]] = defaultdict(dict)
        for course in courses:
            for key in filter(None, map(plain_number, (course.code, course.name, course.title))):
                self._named[course.term, key][course.id] = course

    def courses_of(self, listing: Listing) -> Sequence[CourseRow]:
        """Return one class, which has a course for each of its teachers, or raise why not."""
        term = term_of(listing, self._usual_term)
        by_code, by_name = (self._named[term, plain_number(key)] for key in listing[:2])
        fitting = [each for each in (by_code | by_name).values() if fits(listing, each)]
        if not fitting:
            raise BadInput("{term} has no such course or class.", term=term)
        found = [each for each in fitting if is_taught_by(listing, each)]
        if not found:
            raise BadInput("Another teacher has this course.")
        if not _are_one_class(listing, found):
            found = [each for each in found if _overlap(listing.group, each.section)]
        if not (found and _are_one_class(listing, found)):
            raise BadInput("Several classes match. Add the column 课程代码, 教学班 or 工号.")
        return [each for each in fitting if any(_are_shared(each, other) for other in found)]


def _are_one_class(listing: Listing, courses: Sequence[CourseRow]) -> bool:
    first = courses[0]
    # Where classes have no names, only the file can tell that two teachers share one.
    listed = max(len(_items(listing.teacher)), len(_items(listing.staff_number)))
    are_listed = len(courses) <= listed and len({(c.code, c.section) for c in courses}) == 1
    return are_listed or all(_are_shared(first, each) for each in courses)


def _are_shared(one: CourseRow, other: CourseRow) -> bool:
    is_alike = (one.code, one.name, one.section) == (other.code, other.name, other.section)
    are_colleagues = one.colleague_id is not None and one.colleague_id == other.teacher_id
    return one is other or (is_alike and (bool(one.section) or are_colleagues))


def _overlap(one: str, other: str) -> bool:
    return not _items(one).isdisjoint(_items(other))


def _items(cell: str) -> set[str]:
    return set(map(plain_number, re.split(r"[,，、;；/]", cell))) - {""}
