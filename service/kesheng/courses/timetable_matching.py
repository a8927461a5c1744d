"""Pairs the courses that a timetable lists with those that are stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kesheng.courses.timetable_cells import bare
from kesheng.courses.timetable_changes import Course
from kesheng.tables.table import fold


class Key(NamedTuple):
    """Courses with one key are the same course, however each is spelled."""

    term: str
    name: str
    code: str
    section: str
    teacher_id: str | None
    department: str  # only without a teacher: every department may have its 毕业论文


class Distance(NamedTuple):
    """The least is the best fit."""

    changes_teacher: bool
    gains_teacher: bool
    in_name: bool
    in_section: bool
    in_code: bool


class Matches(NamedTuple):
    stored: dict[Key, Course]
    unsure: set[Key]  # they fit several courses alike
    contested_ids: set[str]  # of the courses whose class is listed with another teacher


def key_of(course: Course) -> Key:
    department = "" if course.teacher_id else course.department
    spelled = fold(course.name), bare(course.code), bare(course.section)
    return Key(course.term, *spelled, course.teacher_id, department)


def match(
    listed: dict[Key, Course],
    stored: Iterable[Course],
    may_pair: Callable[[Course, Course], bool],
) -> Matches:
    """Of stored courses that are alike, the first is taken. `may_pair` vetoes an inexact fit."""
    found = Matches({}, set(), set())
    others: dict[tuple[str, str], list[tuple[Key, Course]]] = defaultdict(list)
    for course in stored:
        key = key_of(course)
        if key in listed and key not in found.stored:
            found.stored[key] = course
        else:
            for subject in _subjects(key):
                others[subject].append((key, course))

    fits: dict[tuple[Distance, Key], dict[str, Course]] = defaultdict(dict)
    for key, wanted in listed.items():
        subjects = () if key in found.stored else _subjects(key)
        for other, course in (each for subject in subjects for each in others.get(subject, ())):
            if distance := _distance(key, other, wanted.department, course.department):
                if distance.changes_teacher and not distance.in_section:
                    found.contested_ids.add(course.id)
                if may_pair(wanted, course):
                    fits[distance, key][course.id] = course
    _take_the_closest(found, fits)
    return found


def _take_the_closest(found: Matches, fits: dict[tuple[Distance, Key], dict[str, Course]]) -> None:
    taken: set[str] = set()
    for (distance, key), fitting in sorted(fits.items(), key=lambda fit: fit[0][0]):
        free = [course for course in fitting.values() if course.id not in taken]
        if not free or key in found.stored or key in found.unsure:
            continue
        if len(free) == 1:
            found.stored[key] = free[0]
            taken.add(free[0].id)
        elif not distance.changes_teacher:
            found.unsure.add(key)


def _subjects(key: Key) -> Iterator[tuple[str, str]]:
    yield key.term, f"name {key.name}"
    if key.code:
        yield key.term, f"code {key.code}"


def _distance(listed: Key, stored: Key, *departments: str) -> Distance | None:
    """Courses of one name or code fit, unless they contradict each other. A blank never does."""
    is_other_teacher = listed.teacher_id != stored.teacher_id
    by_department = is_other_teacher or not listed.teacher_id
    pairs = (listed.code, stored.code), (listed.section, stored.section)
    if any(a and b and a != b for a, b in (*pairs, departments if by_department else ("", ""))):
        return None
    return Distance(
        changes_teacher=is_other_teacher and stored.teacher_id is not None,
        gains_teacher=is_other_teacher,
        in_name=listed.name != stored.name,
        in_section=listed.section != stored.section,
        in_code=listed.code != stored.code,
    )
