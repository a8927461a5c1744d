"""Ranks of scores."""

from bisect import bisect_right
from collections.abc import Collection


def ranks(scores: Collection[float]) -> list[int]:
    """Count from 1 for the highest. Equal scores share a rank."""
    ascending = sorted(scores)
    return [1 + len(scores) - bisect_right(ascending, score) for score in scores]
