"""A teacher's lateness, absence or unannounced substitute, which the office is told of too."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import Field

from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import MIN_CONFIDENCE
from kesheng.opinion.grade import Summary, summarize
from kesheng.opinion.topics import FAULTING, FAULTS

_FOR_OFFICE = tuple(key for key, fault in FAULTS.items() if fault.for_office)


class LessonSnapshot(Summary):
    """What a lesson stores of its released comments. It outlasts them."""

    lapses: dict[str, int] = Field(default_factory=dict)  # the respondents who told of each fault

    @classmethod
    def take(
        cls, respondents: Iterable[Sequence[Comment]], class_size: int | None, min_group: int
    ) -> Self:
        """Keep a lapse only if a whole group told of it, so that it points to no one student."""
        respondents = list(respondents)
        told = Counter(fault for comments in respondents for fault in lapses_told(comments))
        return cls(
            **dict(summarize(respondents, class_size)),
            lapses={fault: told[fault] for fault in _FOR_OFFICE if told[fault] >= min_group},
        )


def lapses_told(comments: Sequence[Comment]) -> set[str | None]:
    return {
        remark.topic
        for comment in comments
        for remark in comment.remarks
        if remark.topic in _FOR_OFFICE
        and remark.kind in FAULTING
        and remark.confidence >= MIN_CONFIDENCE
    }
