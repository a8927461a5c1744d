"""What a timetable changes, in the form that is previewed, applied and kept for undoing."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from pydantic import TypeAdapter

from kesheng.errors import Message
from kesheng.store.schema import Role


class Course(NamedTuple):
    """These are the columns of a course that a timetable sets."""

    id: str
    term: str
    name: str = ""
    section: str = ""
    code: str = ""
    kind: str = ""
    department: str = ""
    teacher_id: str | None = None
    class_size: int | None = None
    size_is_official: bool = False
    is_in_timetable: bool = False
    is_archived: bool = False
    room: str = ""
    times: str = ""  # last, since a stored plan lists these in order


class Teacher(NamedTuple):
    id: str
    username: str
    name: str
    department: str
    role: Role = Role.TEACHER

    @property
    def label(self) -> str:
        return self.name if self.name == self.username else f"{self.name} ({self.username})"


class Group(StrEnum):
    CHANGED = "changed"
    REPLACED = "replaced"  # the file gives the class to someone else
    UNLISTED = "unlisted"
    ADDED = "added"


DROPS = (Group.REPLACED, Group.UNLISTED)  # each happens only if it is chosen
THE_REST = "the rest"


class CourseChange(NamedTuple):
    group: Group
    before: Course | None
    after: Course | None
    note: Message | None = None

    @property
    def record(self) -> Course:
        record = self.after or self.before
        assert record
        return record


class TeacherChange(NamedTuple):
    """With `before` and `after` alike, it is only a note."""

    before: Teacher | None
    after: Teacher | None
    note: Message | None = None

    @property
    def record(self) -> Teacher:
        record = self.after or self.before
        assert record
        return record


class Mistake(NamedTuple):
    """Its row is skipped, and no course that the row may have meant is dropped."""

    sheet: str
    row_number: int
    course: str
    code: str
    teacher: str
    department: str
    cause: Message


@dataclass
class Plan:
    courses: list[CourseChange] = field(default_factory=list)
    teachers: list[TeacherChange] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    unread_times: list[Mistake] = field(default_factory=list)  # whose courses keep their old ones
    unchanged_ids: list[str] = field(default_factory=list)  # of the other courses that it lists
    foreign_rows: dict[str, int] = field(default_factory=dict)  # by department
    names: dict[str, str] = field(default_factory=dict)  # of the changed courses' teachers, by id
    left: dict[str, Message] = field(default_factory=dict)  # by id: why undoing left a record

    @property
    def changes_anything(self) -> bool:
        return bool(self.courses) or any(each.before != each.after for each in self.teachers)

    def counts(self) -> dict[str, int]:
        by_group = Counter(change.group for change in self.courses)
        return {group.value: by_group[group] for group in Group}

    def digests(self) -> dict[str, str]:
        """Give one for each group that can be chosen, and one for `THE_REST`."""
        parts: dict[str, object] = {
            group: [each for each in self.courses if each.group is group] for group in DROPS
        }
        parts[THE_REST] = self.choosing(()).courses, self.teachers, self.mistakes
        return {
            name: hashlib.sha256(repr((name, part)).encode()).hexdigest()
            for name, part in parts.items()
        }

    def choosing(self, drops: Collection[Group]) -> "Plan":
        """A course that is dropped needs no other change."""
        dropped = [each for each in self.courses if each.group in drops]
        ids = {each.record.id for each in dropped}
        rest = [each for each in self.courses if not (each.group in DROPS or each.record.id in ids)]
        return replace(self, courses=rest + dropped)


_PLAN = TypeAdapter(Plan)


def packed(plan: Plan) -> bytes:
    return zlib.compress(_PLAN.dump_json(plan))


def unpacked(data: bytes) -> Plan:
    return _PLAN.validate_json(zlib.decompress(data))


def id_for(import_id: str, *key: object) -> str:
    """Give a new record the same id in the preview as when the plan is made again."""
    return hashlib.sha256(repr((import_id, key)).encode()).hexdigest()[:24]
