"""Bands of scores that cannot be told apart: Scott and Knott's method, for unequal errors."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from kesheng.estimators.arrays import Floats

_FALSE_SPLITS = 0.05  # how often a list of equals is cut at all
_ERRORS_IN_AN_INTERVAL = 3.92
_LEAST_ERROR = 1e-6


def bands(scores: Sequence[float], intervals: Sequence[tuple[float, float]]) -> list[int]:
    """Give each score its band, from 1 for the highest. The intervals are 95% ones.

    The list is cut where its two parts differ most, and so is each part, for as long as its scores
    differ by more than chance. A higher score is never in a lower band, and ties share one.
    """
    if not len(scores):
        return []
    order = np.argsort(scores, kind="stable")[::-1]
    values = np.asarray(scores, dtype=float)[order]
    errors = np.ptp(np.asarray(intervals, dtype=float), axis=1)[order] / _ERRORS_IN_AN_INTERVAL
    precisions = np.maximum(errors, _LEAST_ERROR) ** -2
    starts_a_band = np.zeros(len(values), dtype=int)
    parts = [(0, len(values))]
    while parts:
        start, end = parts.pop()
        starts_a_band[start] = 1
        if _differ(values[start:end], precisions[start:end]):
            cut = start + _best_cut(values[start:end], precisions[start:end])
            parts += [(start, cut), (cut, end)]
    return list(map(int, np.cumsum(starts_a_band)[np.argsort(order)]))


def _differ(values: Floats, precisions: Floats) -> bool:
    """Cochran's Q finds a wide spread, and the largest residual finds one score far from many."""
    if values[0] == values[-1]:
        return False
    squares = precisions * (values - np.average(values, weights=precisions)) ** 2
    others_share = np.maximum(1 - precisions / precisions.sum(), 1e-12)
    of_spread = chdtrc(len(values) - 1, squares.sum())
    of_outlier = len(values) * chdtrc(1, np.max(squares / others_share))
    tests = 1 if len(values) == 2 else 2  # for a pair they are the same test
    return bool(min(of_spread, of_outlier) < _FALSE_SPLITS / tests)


def _best_cut(values: Floats, precisions: Floats) -> int:
    """Return how many go above the cut that leaves the most variance between the two parts."""
    above, below = np.cumsum(precisions)[:-1], np.cumsum(precisions[::-1])[::-1][1:]
    excess = np.cumsum(precisions * (values - np.average(values, weights=precisions)))[:-1]
    between = excess**2 * (1 / above + 1 / below)
    return int(np.argmax(np.where(values[:-1] > values[1:], between, -1))) + 1
