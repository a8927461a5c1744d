"""What being in the timetable means for a course's rank, in lessons and questionnaires alike."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from kesheng.store.schema import CourseRow


class Reach(NamedTuple):
    """A term's timetable speaks for these. A department that has none is left alone."""

    departments: set[str]
    teacher_ids: set[str]

    @classmethod
    def of(cls, courses: Iterable[CourseRow]) -> Self:
        listed = [each for each in courses if each.is_in_timetable]
        departments = {"", *(each.department for each in listed)} if listed else set()
        return cls(departments, {each.teacher_id for each in listed if each.teacher_id})

    def covers(self, department: str, teacher_id: str | None) -> bool:
        return department in self.departments or teacher_id in self.teacher_ids

    def leaves_out(self, course: CourseRow) -> bool:
        """Say whether a teacher added it beside the timetable."""
        return not course.is_in_timetable and self.covers(course.department, course.teacher_id)


def list_like(course: CourseRow, listed: CourseRow) -> None:
    """Take a course into the timetable if the other is in it, with the same size and peers."""
    if listed.is_in_timetable and not course.is_in_timetable:
        course.is_in_timetable, course.kind = True, listed.kind
        course.department = listed.department
        if not course.size_is_official:
            course.class_size, course.size_is_official = listed.class_size, listed.size_is_official
