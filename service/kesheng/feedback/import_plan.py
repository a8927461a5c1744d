"""Where a file's comments go, and which of them are there already."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple, Self

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import OFFICE, Staff
from kesheng.classroom.comment_files import WrittenComment
from kesheng.courses.directory import directory_of
from kesheng.courses.matching import Answers, Matching, Sender, match_groups
from kesheng.ratings.results import NAME_JOINER, Rated
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow, TaskRow
from kesheng.tables.table import fold


@dataclass(frozen=True)
class Group:
    """This sums up the comments on one subject, and quotes none."""

    rated: Rated
    count: int
    checksum: str

    @classmethod
    def of(cls, rated: Rated, comments: Sequence[WrittenComment]) -> Self:
        hashes = (sha256(fold(each.text).encode("utf-8")).hexdigest() for each in comments)
        return cls(rated, len(comments), _added(hashes))

    @property
    def subjects(self) -> list[Rated]:
        return [self.rated]

    @property
    def name(self) -> str:
        teacher, number, course, department, term, code, section = self.rated
        said = teacher, number, course, code, section, department, term
        return NAME_JOINER.join(filter(None, dict.fromkeys(said)))


GROUPS = TypeAdapter(list[Group])


class Part(NamedTuple):
    """These groups make one lesson, in the first of the classes that they are about."""

    classes: Sequence[CourseRow]
    groups: Sequence[Group]

    @property
    def course(self) -> CourseRow:
        return self.classes[0]

    @property
    def checksum(self) -> str:
        return _added(group.checksum for group in self.groups)


class EarlierImports:
    """A teacher's classes of one course are taken together, since a file may fit any of them."""

    def __init__(
        self, session: Session, staff: Staff, parts: Collection[Part], replaced: str | None = None
    ) -> None:
        imported = (
            select(LessonRow.id, LessonRow.request_digest, LessonRow.self_reported)
            .add_columns(CourseRow.term, CourseRow.name, CourseRow.teacher_id)
            .join_from(LessonRow, CourseRow)
            .where(LessonRow.imported, ~LessonRow.is_hidden, LessonRow.id != replaced)
            .where(CourseRow.term.in_({part.course.term for part in parts}))
        )
        self._staff, self._lessons = staff, defaultdict(list)
        for lesson in session.execute(imported):
            self._lessons[lesson.term, lesson.name, lesson.teacher_id].append(lesson)

    def checksums(self, part: Part) -> dict[str, list[str]]:
        """A teacher's own file counts for nothing, so it must not keep out the office's."""
        course = part.course
        return {
            lesson.id: (lesson.request_digest or "").split()
            for lesson in self._lessons[course.term, course.name, course.teacher_id]
            if self._staff.teaches(course) or not lesson.self_reported
        }

    def repeated_by(self, part: Part) -> str | None:
        """Return the id of the lesson that has these comments already."""
        return next(
            (key for key, had in self.checksums(part).items() if part.checksum in had), None
        )


@dataclass(frozen=True)
class Plan(Matching[Group]):
    parts: list[Part]  # that are new
    repeats: dict[Group, str]  # each with the lesson that has it
    beside_others: int  # how many of the parts' courses have another import


def plan_of(session: Session, staff: Staff, groups: Sequence[Group], answers: Answers) -> Plan:
    sender = Sender(staff, staff.departments, staff)
    found = match_groups(directory_of(session), groups, sender, answers)
    by_course = defaultdict(list)
    for match in found.matched:
        by_course[match.courses[0]].append(match)
    parts = [
        Part(
            list(dict.fromkeys(course for each in matches for course in each.courses)),
            [each.group for each in matches],
        )
        for matches in by_course.values()
    ]
    earlier = EarlierImports(session, staff, parts)
    new = [part for part in parts if not earlier.repeated_by(part)]
    repeats = {
        group: first
        for part in parts
        if (first := earlier.repeated_by(part))
        for group in part.groups
    }
    beside_others = sum(bool(earlier.checksums(part)) for part in new)
    return Plan(found.term, found.terms, found.matches, new, repeats, beside_others)


def preview(database: Database, staff: Staff, task: TaskRow, answers: Answers) -> Plan:
    """Say what importing the school's file would do, with the courses as they are now."""
    groups = GROUPS.validate_python((task.outcome or {})["groups"])
    staff.require(*OFFICE)
    with database.reading() as session:
        return plan_of(session, staff, groups, answers)


def _added(hashes: Iterable[str]) -> str:
    """A sum is the same in any order, and however the comments are grouped."""
    return f"{sum(int(each, 16) for each in hashes) % 2**256:064x}"
