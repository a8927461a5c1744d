"""Which course each group of a questionnaire is. In doubt it is none: results are private."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from kesheng.analyses.work import Group
from kesheng.ratings import GroupResult
from kesheng.ratings.labels import staff_number
from kesheng.ratings.results import Identity
from kesheng.store.schema import CourseRow, UserRow
from kesheng.tables.table import fold


class Miss(StrEnum):
    UNNAMED = "The file does not name both its teacher and its course"
    NO_TEACHER = "No account has this name or staff number"
    NAMESAKES = "Two teachers share this name: add the column 工号"
    OTHER_NUMBER = "The name and the staff number are not of one account"
    NO_COURSE = "This teacher has no course of this name in this term"
    TWICE = "Another group in the file matches the same course"
    NOT_OVERSEEN = "The course is in a department that the uploader does not oversee"
    OWN_COURSE = "The uploader teaches this course, so another officer must upload it"


class Match(NamedTuple):
    group: Group
    courses: Sequence[CourseRow] = ()  # several if the teacher has several classes of it
    miss: Miss | None = None


def match_groups(
    groups: Sequence[Group],
    users: Iterable[UserRow],
    courses: Iterable[CourseRow],
    usual_term: str,
    objection: Callable[[CourseRow], Miss | None],
) -> list[Match]:
    """`usual_term` is for a file that names none."""
    accounts = _Accounts(users, groups)
    taught = defaultdict(list)
    for course in courses:
        taught[course.teacher_id, course.term].append(course)

    def match(group: Group) -> Match:
        result = group.result
        if not (group.identity and result.course):
            return Match(group, miss=Miss.UNNAMED)
        teacher = accounts.of(group.identity)
        if isinstance(teacher, Miss):
            return Match(group, miss=teacher)
        own = taught[teacher.id, result.term or usual_term]
        named = [course for course in own if is_called(course, result.course)]
        if allowed := [course for course in named if not objection(course)]:
            return Match(group, allowed)
        return Match(group, miss=objection(named[0]) if named else Miss.NO_COURSE)

    matches = list(map(match, groups))
    claims = Counter(course.id for each in matches for course in each.courses)
    return [
        Match(each.group, miss=Miss.TWICE)
        if any(claims[course.id] > 1 for course in each.courses)
        else each
        for each in matches
    ]


def own_group(groups: Sequence[Group], course: CourseRow) -> GroupResult | None:
    """Of a file that the course's teacher brought, return the only group or the one that fits."""
    teacher = fold(course.teacher.name) if course.teacher else None
    fitting = [
        group
        for group in groups
        if group.result.term in (None, course.term)
        and (group.result.course is None or is_called(course, group.result.course))
        and (group.identity is None or fold(group.identity.name) == teacher)
    ]
    found = groups if len(groups) == 1 else fitting
    return found[0].result if len(found) == 1 else None


def is_called(course: CourseRow, name: str) -> bool:
    return fold(name) in (fold(course.name), fold(course.title))


class _Accounts:
    def __init__(self, users: Iterable[UserRow], groups: Iterable[Group]) -> None:
        self._by_name: defaultdict[str, list[UserRow]] = defaultdict(list)
        self._by_number: defaultdict[str, list[UserRow]] = defaultdict(list)
        for user in users:
            self._by_name[fold(user.name)].append(user)
            self._by_number[staff_number(user.username)].append(user)
        self._in_file: defaultdict[str, set[str | None]] = defaultdict(set)
        for group in groups:
            if group.identity:
                self._in_file[fold(group.identity.name)].add(group.result.teacher)

    def of(self, identity: Identity) -> UserRow | Miss:
        name = fold(identity.name)
        # A file without names has staff numbers in their place.
        named = self._by_name[name] or self._by_number[staff_number(name)]
        if not named:
            return Miss.NO_TEACHER
        if numbers := identity.staff_numbers:
            numbered = [user for user in named if [staff_number(user.username)] == numbers]
            if len(numbered) == 1:
                return numbered[0]
            # Only an account that is not named by any number can go by its name alone.
            if self._by_number[numbers[0]] or any(_has_digits(user.username) for user in named):
                return Miss.OTHER_NUMBER
        is_shared = len(named) > 1 or len(self._in_file[name]) > 1
        return Miss.NAMESAKES if is_shared else named[0]


def _has_digits(username: str) -> bool:
    return any(map(str.isdigit, username))
