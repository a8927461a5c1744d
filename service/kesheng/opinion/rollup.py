"""Add lessons up to a course and courses to a term, and rank those that may be ranked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import hypot
from statistics import fmean
from typing import TypeVar

from kesheng.estimators.ranks import ranks
from kesheng.opinion.grade import Summary
from kesheng.opinion.votes import Votes

Key = TypeVar("Key")

RECENT_LESSONS = 2
FALL_POINTS = 10


def course_summary(lessons: Sequence[Summary]) -> Summary:
    """Add up a course. The same students speak weekly, so it is as sure as its largest lesson."""
    return _combine(lessons, students=lambda sizes: max(sizes, default=0), votes=_pool(lessons))


def term_summary(courses: Sequence[Summary]) -> Summary:
    """Add up a teacher's or a department's term, to which each course brings its own students.

    It has no `votes`: a course weighs by its students, so pooled votes would give another score.
    """
    return _combine(courses, students=sum)


def rank(lessons_by_course: Mapping[Key, Sequence[Summary]], model_version: str) -> dict[Key, int]:
    """Place courses from 1, on the lessons that this one model read. Equal scores share a place."""
    courses = {
        key: course_summary([each for each in lessons if each.model_version == model_version])
        for key, lessons in lessons_by_course.items()
    }
    firm = {
        key: it.score for key, it in courses.items() if it.score is not None and not it.provisional
    }
    return dict(zip(firm, ranks(firm.values()), strict=True))


def fall(lessons: Sequence[Summary]) -> float | None:
    """Return the points that the latest lessons have lost, if many and more than chance."""
    return max(0, -_drift(lessons)) or None


def rise(lessons: Sequence[Summary]) -> float | None:
    return max(0, _drift(lessons)) or None


def shift(earlier: Summary, later: Summary) -> float:
    """Return the points gained or, below 0, lost. It is 0 unless many and more than chance."""
    low, high = sorted((earlier, later), key=lambda each: each.score or 0)
    if low.score is None or high.score is None or not (low.interval and high.interval):
        return 0
    points = round(high.score - low.score, 1)
    # Newcombe's margin for the difference of two Wilson intervals.
    if points < max(FALL_POINTS, hypot(high.score - high.interval[0], low.interval[1] - low.score)):
        return 0
    return points if high is later else -points


def _drift(lessons: Sequence[Summary]) -> float:
    scored = [lesson for lesson in lessons if lesson.score is not None]
    alike = [lesson for lesson in scored if lesson.model_version == scored[-1].model_version]
    split = max(1, len(alike) - RECENT_LESSONS)
    return shift(course_summary(alike[:split]), _combine(alike[split:], students=sum))


def _pool(lessons: Sequence[Summary]) -> Votes | None:
    """Add up lessons' votes, or return None if a scored lesson has no counts of them."""
    pooled = Counter[str]()
    for lesson in lessons:
        if lesson.votes is not None:
            pooled.update(dict(lesson.votes))
        elif lesson.opinions:
            return None
    return Votes(**pooled)


def _combine(
    parts: Sequence[Summary], students: Callable[[Iterable[int]], int], votes: Votes | None = None
) -> Summary:
    approvals = [part.approval for part in parts if part.approval is not None]
    sizes = [part.opinions for part in parts if part.approval is not None]
    # A file may hold more lines than the class has students, which makes up for nobody else.
    rates = [min(1, part.response_rate) for part in parts if part.response_rate is not None]
    sentiments = Counter[str]()
    aspects: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        sentiments.update(dict(part.sentiment))
        for counts in part.aspects:
            total = aspects[counts.aspect]
            total["positive"] += counts.positive
            total["negative"] += counts.negative
            total["mixed"] += counts.mixed
    if votes is None:
        approval, unscored = fmean(approvals, sizes) if approvals else None, None
    else:
        approval = votes.approval
        unscored = sum(part.count if part.unscored is None else part.unscored for part in parts)
    return Summary.of(
        approval=approval,
        opinions=students(sizes),
        votes=votes,
        unscored=unscored,
        response_rate=fmean(rates) if rates else None,
        sentiments=sentiments,
        aspects=aspects,
        model_versions={part.model_version for part in parts if part.count},
    )
