"""What a course should change first, from its lessons' released figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.digest import MIN_CHANGE_SHARE
from kesheng.opinion.grade import Summary

MAX_ADVICE = 3
MIN_COMPLAINTS = 2


class Advice(NamedTuple):
    aspect: Aspect
    complaints: int  # one for each student in each lesson
    lesson_count: int  # in which any was made


def advice(lessons: Sequence[Summary], aspects: Mapping[str, Aspect]) -> list[Advice]:
    """The commonest complaint comes first. It needs no comments, so it outlasts them."""
    complaints, lesson_counts = Counter[str](), Counter[str]()
    for lesson in lessons:
        faulted = +Counter({it.aspect: it.negative + it.mixed for it in lesson.aspects})
        complaints += faulted
        lesson_counts.update(faulted.keys())
    needed = max(MIN_COMPLAINTS, MIN_CHANGE_SHARE * sum(each.opinions for each in lessons))
    return [
        Advice(aspects[key], count, lesson_counts[key])
        for key, count in complaints.most_common()
        if count >= needed and key in aspects and aspects[key].scored
    ][:MAX_ADVICE]
