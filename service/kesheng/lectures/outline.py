"""A lecture's outline: it is cut where its nouns change, and best where the speaker says so."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from kesheng.lectures.keywords import Noun
from kesheng.speech.timing import TimedSegment

_MAX_SECTIONS = 12
_SHORTEST_SECTION_S = 30
_SHORTEST_SECTION_SHARE = 1 / 25
_MAX_NOUNS = 500
_TERMS_IN_A_TITLE = 3
_MAX_OPENING_CHARACTERS = 40
# In nats: what a cut must explain of the nouns, and what a signpost is worth.
_CUT_COST, _SIGNPOST_WORTH = 5, 4
_SMOOTHING = 0.5
_SIGNPOST = re.compile(
    r"\W*(?:(?:好的?|那么?|嗯|啊|同学们)\W*)*(?:我们|咱们)?"
    r"(?:下面|接下来|接着[讲看说]|再来[看讲]|现在(?:我们|来|开始)|最后|总结一下|小结"
    r"|第[二三四五六七八九十]个?(?:部分|[节章点]|问题|方面|内容))"
)


class Section(BaseModel):
    start_s: float
    end_s: float
    terms: list[str]  # those that set it apart
    opening: str  # its first words


def outline_of(segments: Sequence[TimedSegment], nouns: Sequence[Noun]) -> list[Section]:
    """Divide the lecture between passages, and name each part by its own terms."""
    if not segments:
        return []
    nouns = sorted(nouns, key=lambda noun: len(noun.times_s), reverse=True)[:_MAX_NOUNS]
    starts_s = np.array([segment.start_s for segment in segments])
    said = np.zeros((len(segments) + 1, len(nouns)))
    for column, noun in enumerate(nouns):
        rows = np.searchsorted(starts_s, noun.times_s, side="right")
        np.add.at(said[:, column], np.maximum(rows, 1), 1)
    said_before = said.cumsum(axis=0)
    return [
        Section(
            start_s=round(segments[first].start_s, 1),
            end_s=round(segments[last - 1].end_s, 1),
            terms=_own_terms(nouns, said_before[last] - said_before[first]),
            opening=_opening(segments[first].text),
        )
        for first, last in pairwise(_cuts(segments, said_before))
    ]


def _cuts(segments: Sequence[TimedSegment], said_before: NDArray[np.float64]) -> list[int]:
    """Make the cut that best explains the nouns, again and again, while one is worth its cost."""
    times_s = np.array([*(segment.start_s for segment in segments), segments[-1].end_s])
    shortest_s = max(_SHORTEST_SECTION_S, np.ptp(times_s) * _SHORTEST_SECTION_SHARE)
    signposts = np.array([bool(_SIGNPOST.match(segment.text)) for segment in segments])

    def best_cut(first: int, last: int) -> tuple[float, int]:
        at = np.arange(first + 1, last)
        at = at[np.minimum(times_s[at] - times_s[first], times_s[last] - times_s[at]) >= shortest_s]
        if not len(at):
            return 0, first
        whole = said_before[last] - said_before[first]
        earlier = (said_before[at] - said_before[first])[:, whole > 0]
        whole = whole[whole > 0]
        gains = _fit(earlier) + _fit(whole - earlier) - _fit(whole)
        gains += _SIGNPOST_WORTH * signposts[at] - _CUT_COST
        return float(gains.max()), int(at[gains.argmax()])

    cuts = [0, len(segments)]
    while len(cuts) <= _MAX_SECTIONS:
        gain, at = max(best_cut(*section) for section in pairwise(cuts))
        if gain <= 0:
            break
        cuts = sorted([*cuts, at])
    return cuts


def _fit(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the log chance of each row's mentions, each one judged by the others."""
    others = np.maximum(counts - 1, 0) + _SMOOTHING
    total = np.maximum(counts.sum(axis=-1, keepdims=True) - 1, 0) + _SMOOTHING * counts.shape[-1]
    fit: NDArray[np.float64] = (counts * np.log(others / total)).sum(axis=-1)
    return fit


def _own_terms(nouns: Sequence[Noun], counts: NDArray[np.float64]) -> list[str]:
    weights = {
        noun.spelling: noun.weight(count) * count / len(noun.times_s)
        for noun, count in zip(nouns, map(int, counts), strict=True)
        if count
    }
    return sorted(weights, key=weights.__getitem__, reverse=True)[:_TERMS_IN_A_TITLE]


def _opening(text: str) -> str:
    return text if len(text) <= _MAX_OPENING_CHARACTERS else f"{text[:_MAX_OPENING_CHARACTERS]}…"
