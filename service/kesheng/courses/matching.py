"""Which course a group of a file's rows goes to. In doubt it is none: results are private."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.directory import Directory, Lookup, Miss
from kesheng.courses.terms import parse_term
from kesheng.ratings.results import Rated
from kesheng.store.schema import CourseRow


class Grouped(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def subjects(self) -> Sequence[Rated]:
        """List each way in which its rows say whom they are about."""


Group = TypeVar("Group", bound=Grouped)


@dataclass(frozen=True)
class Answers:
    """The office says here what the file does not."""

    term: str = ""
    picks: Mapping[int, str] = field(default_factory=dict)  # a course's id, by the group's number

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> Self:
        picks = filter(None, (re.fullmatch(r"pick-(\d{1,9})", name) for name in fields))
        return cls(fields.get("term", ""), {int(each[1]): fields[each[0]] for each in picks})

    def as_fields(self) -> list[str]:
        """Write each field that `of` reads as NAME=VALUE."""
        return [f"term={self.term}", *(f"pick-{at}={pick}" for at, pick in self.picks.items())]


class Sender(NamedTuple):
    uploader: Staff
    departments: Collection[str]  # that the file may reach; none stands for all
    chooser: Staff  # who answers for the groups in doubt

    def serves(self, department: str) -> bool:
        return not self.departments or department in self.departments

    def objection(self, course: CourseRow) -> Miss | None:
        if not self.serves(course.department):
            return Miss.NOT_OVERSEEN
        return Miss.OWN_COURSE if self.uploader.teaches(course) else None


@dataclass(frozen=True)
class Match(Generic[Group]):
    number: int
    group: Group
    courses: Sequence[CourseRow] = ()  # several if the teacher has several classes of it
    miss: Miss | None = None
    choices: Sequence[CourseRow] = ()  # between which the office is asked


@dataclass(frozen=True)
class Matching(Generic[Group]):
    term: str | None  # that was assumed, if the file leaves it out
    terms: list[str]  # to choose it from
    matches: list[Match[Group]]

    @property
    def matched(self) -> list[Match[Group]]:
        return [each for each in self.matches if each.courses]

    @property
    def asked(self) -> list[Match[Group]]:
        return [each for each in self.matches if each.choices]

    @property
    def missed(self) -> list[Match[Group]]:
        return [each for each in self.matches if not each.courses]

    @property
    def answers(self) -> Answers:
        picks = {each.number: each.courses[0].id for each in self.asked if each.courses}
        return Answers(self.term or "", picks)


def match_groups(
    directory: Directory, groups: Sequence[Group], sender: Sender, answers: Answers
) -> Matching[Group]:
    term = parse_term(answers.term) if answers.term else directory.current_term
    subjects = [rated for group in groups for rated in group.subjects]
    lookup = Lookup(directory, subjects)

    def match(number: int, group: Group) -> Match[Group]:
        found = _fitting([lookup.courses(rated, term) for rated in group.subjects])
        if isinstance(found, Miss):
            is_elsewhere = all(_is_listed_elsewhere(each, sender.serves) for each in group.subjects)
            return Match(number, group, miss=Miss.NOT_OVERSEEN if is_elsewhere else found)
        objections = [sender.objection(course) for course in found]
        if all(objections):
            return Match(number, group, miss=objections[0])
        by_teacher = _by_teacher(found)
        # Without the timetable, a colleague who has added no course may teach it too.
        is_named = all(rated.names_a_teacher for rated in group.subjects)
        if len(by_teacher) == 1 and (is_named or all(each.is_in_timetable for each in found)):
            return Match(number, group, [each for each in found if not sender.objection(each)])
        if any(objections) or any(map(sender.chooser.teaches, found)):
            return Match(number, group, miss=Miss.NOT_YOURS_TO_CHOOSE)
        options = {classes[0].id: classes for classes in by_teacher.values()}
        picked = options.get(answers.picks.get(number, ""), [])
        choices = [classes[0] for classes in options.values()]
        return Match(number, group, picked, None if picked else Miss.IN_DOUBT, choices)

    return Matching(
        None if all(rated.term for rated in subjects) else term,
        sorted({term, *(course.term for course in directory.courses)}, reverse=True),
        [match(number, group) for number, group in enumerate(groups)],
    )


def record_picks(session: Session, staff: Staff, matching: Matching[Group]) -> None:
    for match in matching.asked:
        for course in match.courses[:1]:
            teacher = course.teacher.username if course.teacher else "-"
            subject = f"{match.group.name} → {course.title} / {teacher}"
            audit.record(session, staff, audit.Action.CHOOSE_COURSE, subject)


def about_course(directory: Directory, subjects: Sequence[Rated], course: CourseRow) -> set[Rated]:
    """Of a file that was brought to one course, return the subjects that are that course.

    Bringing it there settles a doubt, unless the file is about other courses too.
    """
    lookup = Lookup(directory, subjects)
    teachers = {(rated.teacher, rated.staff_number) for rated in subjects if rated.names_a_teacher}

    def fitting(rated: Rated) -> Sequence[CourseRow]:
        found = lookup.courses(rated, course.term)
        if isinstance(found, Miss) and course.teacher_id is None and len(teachers) == 1:
            found = lookup.courses(
                rated := rated._replace(teacher="", staff_number=""), course.term
            )
        if found is Miss.UNNAMED and rated.term in ("", course.term):
            return lookup.in_section(rated, course)
        return () if isinstance(found, Miss) else found

    fits = {rated: fitting(rated) for rated in subjects}
    own = {rated for rated in fits if any(each.id == course.id for each in fits[rated])}
    if len(own) == len(fits):
        return own
    told = (each for each in own if each.is_named or each.section)
    return {each for each in told if len(_by_teacher(fits[each])) == 1}


def outside(
    directory: Directory, subjects: Sequence[Rated], departments: Collection[str]
) -> set[Rated]:
    """Return the subjects that are known to be in none of these departments."""
    lookup = Lookup(directory, subjects)

    def is_outside(rated: Rated) -> bool:
        if courses := lookup.likely_courses(rated):
            return all(course.department not in departments for course in courses)
        return _is_listed_elsewhere(rated, departments.__contains__)

    return set(filter(is_outside, subjects))


def _is_listed_elsewhere(rated: Rated, serves: Callable[[str], bool]) -> bool:
    return bool(rated.department) and not serves(rated.department)


def _fitting(fits: Sequence[Sequence[CourseRow] | Miss]) -> Sequence[CourseRow] | Miss:
    """Return the courses of the teachers whom all of a group's rows may mean."""
    found = [each for each in fits if not isinstance(each, Miss)]
    if not found:
        return fits[0]
    common = set.intersection(*(set(_by_teacher(each)) for each in found))
    courses = dict.fromkeys(course for each in found for course in each)
    return [each for each in courses if (each.teacher_id, each.name) in common] or Miss.MIXED


def _by_teacher(courses: Iterable[CourseRow]) -> dict[tuple[str | None, str], list[CourseRow]]:
    """Put each teacher's classes of one course together."""
    classes = defaultdict(list)
    for course in courses:
        classes[course.teacher_id, course.name].append(course)
    return classes
