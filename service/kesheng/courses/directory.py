"""Finds the teachers and the courses that a file's words may mean."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.courses.catalogue import courses_where
from kesheng.courses.terms import current_term
from kesheng.ratings.labels import staff_number
from kesheng.ratings.results import Rated
from kesheng.store.schema import CourseRow, UserRow
from kesheng.tables.table import fold

UNSURE = "待确认"  # in a report, after the name of a teacher who may be either of two
_BETWEEN_NAMES = re.compile(r"[,、;/]")


class Miss(StrEnum):
    UNNAMED = "The file does not name both its teacher and its course"
    NO_TEACHER = "No account has this name or staff number"
    NAMESAKES = "Two teachers in the file share this name, and no account has their staff numbers"
    OTHER_NUMBER = "The name and the staff number are not of one account"
    NO_COURSE = "No course of this term fits"
    UNASSIGNED = "The course of this name has no teacher yet"
    IN_DOUBT = "The file does not tell whose course it is, and none has been chosen"
    NOT_YOURS_TO_CHOOSE = "It may be your own course or another department's: add the column 工号"
    MIXED = "Its rows are about two teachers of one name: upload the file again to part them"
    TWICE = "Another group in the file matches the same course"
    NOT_OVERSEEN = "The course is in a department that the uploader does not oversee"
    OWN_COURSE = "The uploader teaches this course, so another officer must upload it"


class Directory(NamedTuple):
    users: Sequence[UserRow]
    courses: Sequence[CourseRow]
    current_term: str


def directory_of(session: Session) -> Directory:
    users = session.scalars(select(UserRow)).all()
    courses = sorted(courses_where(session), key=lambda course: course.is_archived)
    return Directory(users, courses, current_term(session))


def is_called(course: CourseRow, name: str) -> bool:
    return fold(name) in _names_of(course)


class Lookup:
    """It is made for one file, since what one row means depends on what the others say."""

    def __init__(self, directory: Directory, subjects: Sequence[Rated]) -> None:
        self._directory = directory
        self._by_name: defaultdict[str, list[UserRow]] = defaultdict(list)
        self._by_number: defaultdict[str, list[UserRow]] = defaultdict(list)
        for user in directory.users:
            self._by_name[fold(user.name)].append(user)
            self._by_number[staff_number(user.username)].append(user)
        self._taught: defaultdict[str | None, list[CourseRow]] = defaultdict(list)
        self._called: defaultdict[str, list[CourseRow]] = defaultdict(list)
        for course in directory.courses:
            self._taught[course.teacher_id].append(course)
            for name in _names_of(course):
                self._called[name].append(course)
        self._numbers: defaultdict[str, set[str]] = defaultdict(set)
        self._departments: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for rated in subjects:
            self._numbers[fold(rated.teacher)] |= {staff_number(rated.staff_number)} - {""}
            self._departments[_class_of(rated)] |= {fold(rated.department)} - {""}
        codes = {staff_number(course.code) for course in directory.courses} - {""}
        self._knows_codes = any(staff_number(rated.code) in codes for rated in subjects)

    def courses(self, rated: Rated, usual_term: str | None) -> Sequence[CourseRow] | Miss:
        """List all that fit. A row that names no term is of `usual_term` or, with None, of any."""
        if not rated.is_named:
            return Miss.UNNAMED
        term = rated.term or usual_term
        named = self._called[fold(rated.course)] + self._called[fold(rated.code)]
        teachers, possible = self._teachers(rated), list(dict.fromkeys(named))
        if rated.names_a_teacher:
            people = [] if isinstance(teachers, Miss) else teachers
            possible = [course for each in people for course in self._taught[each.id]]
        found = [each for each in possible if self._fits(each, rated, term)]
        found = _narrowed(found, lambda course: _is_section(course, rated))
        listed = [each for each in found if _is_in_department(each, rated)]
        # One name under two departments may be two people, of whom only one has an account.
        is_telling = len(self._departments[_class_of(rated)]) > 1 and not rated.staff_number
        if found := listed if listed or (is_telling and rated.department) else found:
            return found
        if any(each.teacher_id is None and self._fits(each, rated, term) for each in named):
            return Miss.UNASSIGNED
        return teachers if isinstance(teachers, Miss) else Miss.NO_COURSE

    def likely_courses(self, rated: Rated) -> Sequence[CourseRow]:
        """Nobody has said yet which term the file is of."""
        for term in (self._directory.current_term, None):
            if not isinstance(found := self.courses(rated, term), Miss):
                return found
        return ()

    def in_section(self, rated: Rated, course: CourseRow) -> Sequence[CourseRow]:
        """List the classes of a course that a row may mean which names at most its 教学班."""
        classes = [each for each in self._called[fold(course.name)] if each.term == course.term]
        return _narrowed(classes, lambda each: _is_section(each, rated))

    def qualifiers(self, subjects: Sequence[Rated]) -> list[str]:
        """Give each subject what tells its teacher from their namesakes, or "" if it needs none."""
        found = {rated: self.teacher_of(rated) for rated in subjects}
        # A course that the timetable lacks does not make a second person of its teacher.
        known = {(fold(it.teacher), it.department): user for it, user in found.items() if user}
        persons: dict[Rated, str] = {}
        departments: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name, then person
        for rated, user in found.items():
            name = fold(rated.teacher)
            is_shared = len(self._by_name[name]) > 1
            if not (user or rated.staff_number or is_shared):
                user = known.get((name, rated.department))
            number = staff_number(user.username if user else rated.staff_number)
            person = persons[rated] = number or rated.department or UNSURE * is_shared
            if person:
                department = user.department if user else "" if number else rated.department
                departments[name][person] = department

        def qualifier(rated: Rated) -> str:
            namesakes, person = dict(departments[fold(rated.teacher)]), persons[rated]
            if person == UNSURE or (rated.teacher and not person and len(namesakes) > 1):
                return UNSURE
            if len(namesakes) < 2 or not rated.teacher:
                return ""
            namesakes.pop(UNSURE, None)
            if len(set(namesakes.values()) - {""}) == len(namesakes):
                return namesakes[person]
            return str(sorted(namesakes, key=lambda each: (len(each), each)).index(person) + 1)

        return list(map(qualifier, subjects))

    def teacher_of(self, rated: Rated) -> UserRow | None:
        if isinstance(people := self._teachers(rated), Miss):
            return None
        if not (rated.staff_number and len(people) == 1):
            teaching = {course.teacher_id for course in self.likely_courses(rated)}
            listed = [each for each in people if each.department == rated.department != ""]
            people = [each for each in people if each.id in teaching] or listed
        return people[0] if len(people) == 1 else None

    def _teachers(self, rated: Rated) -> list[UserRow] | Miss:
        name, number = fold(rated.teacher), staff_number(rated.staff_number)
        if not rated.names_a_teacher:
            return []
        if not (named := self._named(name or number)):
            several = [each for part in _BETWEEN_NAMES.split(name) for each in self._named(part)]
            return several or Miss.NO_TEACHER
        if not number:
            return named
        if numbered := [each for each in named if staff_number(each.username) == number]:
            return numbered
        # Only an account that is not named by any number can go by its name alone.
        if self._by_number[number] or any(re.search(r"\d", each.username) for each in named):
            return Miss.OTHER_NUMBER
        return Miss.NAMESAKES if len(self._numbers[name]) > 1 else named

    def _named(self, name: str) -> list[UserRow]:
        """A file without names has staff numbers in their place."""
        named = self._by_name[name] or self._by_name[name.removesuffix("老师")]
        return named or self._by_number[staff_number(name)]

    def _fits(self, course: CourseRow, rated: Rated, term: str | None) -> bool:
        if term not in (None, course.term):
            return False
        if self._knows_codes and rated.code and course.code:
            return staff_number(rated.code) == staff_number(course.code)  # it loses zeros alike
        return not rated.course or is_called(course, rated.course)


def _names_of(course: CourseRow) -> set[str]:
    code = fold(course.code)
    return {fold(course.name), fold(course.title), code, staff_number(code)} - {""}


def _class_of(rated: Rated) -> tuple[str, str]:
    return fold(rated.teacher), fold(rated.course)


def _is_section(course: CourseRow, rated: Rated) -> bool:
    return staff_number(course.section) == staff_number(rated.section) != ""


def _is_in_department(course: CourseRow, rated: Rated) -> bool:
    own = course.department, course.teacher.department if course.teacher else ""
    return bool(rated.department) and fold(rated.department) in map(fold, own)


def _narrowed(courses: list[CourseRow], fits: Callable[[CourseRow], bool]) -> list[CourseRow]:
    """A file may spell a class otherwise than the timetable does, and then tells nothing."""
    return list(filter(fits, courses)) or courses
