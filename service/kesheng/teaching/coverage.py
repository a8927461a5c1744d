"""What some of a term's courses add up to, with those that collect nothing counted too."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, Self, TypeVar

from kesheng.opinion.grade import Summary
from kesheng.teaching.ranking import TermCourse, total_of

Key = TypeVar("Key", bound=Hashable)


class Total(NamedTuple):
    summary: Summary
    course_count: int
    unstarted_count: int
    lesson_count: int
    imported_count: int  # among those lessons
    participation: float | None  # None if no course with figures has a class size

    @property
    def started_count(self) -> int:
        return self.course_count - self.unstarted_count

    @classmethod
    def of(cls, courses: Iterable[TermCourse]) -> Self:
        """Participation is the mean response rate, in which a course with no figures has 0."""
        counted = [each for each in courses if each.is_in_totals]
        summary = total_of(counted)
        heard = sum(bool(each.standing.summary.count) for each in counted)
        rate = summary.response_rate if heard or not counted else 0.0
        return cls(
            summary,
            len(counted),
            sum(map(is_unstarted, counted)),
            sum(each.lesson_count for each in counted),
            sum(each.imported_count for each in counted),
            rate and rate * heard / len(counted),
        )


def is_unstarted(course: TermCourse) -> bool:
    return course.is_in_totals and not course.lesson_count


def totals_by(key: Callable[[TermCourse], Key], courses: Iterable[TermCourse]) -> dict[Key, Total]:
    groups = defaultdict(list)
    for each in courses:
        groups[key(each)].append(each)
    return {name: Total.of(own) for name, own in groups.items()}


def by_department(courses: Iterable[TermCourse]) -> dict[str, Total]:
    return dict(sorted(totals_by(lambda each: each.course.department, courses).items()))
