"""Among whom a course is ranked, and its place there, in lessons and questionnaires alike."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kesheng.estimators.bands import bands
from kesheng.estimators.ranks import ranks
from kesheng.ratings.results import NAME_JOINER
from kesheng.ratings.rules import Within

_SIZES = {30: "30 人及以下", 60: "31–60 人", 120: "61–120 人"}
_LARGEST = "120 人以上"


class Scored(Protocol):
    @property
    def score(self) -> float | None: ...

    @property
    def interval(self) -> tuple[float, float] | None: ...


class Place(NamedTuple):
    rank: int
    of: int
    band: int  # courses that cannot be told apart share one
    bands: int
    among: str  # what its peers have in common


def peers_name(within: Sequence[Within], department: str, kind: str, class_size: int | None) -> str:
    names = {"department": department, "kind": kind, "size": _size_name(class_size)}
    return NAME_JOINER.join(name for way, name in names.items() if name and way in within)


def places(peers: Sequence[Scored], among: str) -> list[Place]:
    scores = [each.score or 0 for each in peers]
    found = bands(scores, [each.interval or (0, 100) for each in peers])
    lowest = max(found)
    return [
        Place(rank, len(peers), band, lowest, among)
        for rank, band in zip(ranks(scores), found, strict=True)
    ]


def _size_name(class_size: int | None) -> str:
    """Name the classes that are of about this size. An unknown size has no name."""
    if not class_size:
        return ""
    return next((name for most, name in _SIZES.items() if class_size <= most), _LARGEST)
