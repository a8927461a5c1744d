"""The trimmed mean: each group's highest and lowest responses count in none of its figures."""

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.ratings.arrays import group_means, row_means


def trim(
    units: Floats, shares: Floats, groups: Indexes, percent: float, min_group: int
) -> tuple[Mask, Floats]:
    """Return the responses that stay, and every response's part in its group's error.

    The number dropped at each end is rounded down, as by Excel's TRIMMEAN, and leaves `min_group`.
    The parts are Winsorized scores, spread as the trimmed mean's error is (Tukey and McLaughlin).
    """
    filled = np.where(np.isnan(units), group_means(units, groups)[groups], units)
    scores = np.nan_to_num(row_means(filled, shares)).round(9)
    counts = np.bincount(groups)
    cut = (
        np.minimum((counts * percent / 100).round(9), (counts - min_group) / 2).clip(0).astype(int)
    )
    if not cut.any():
        return np.ones(len(units), dtype=bool), scores
    # Equal scores go by their answers, so that the order of the rows changes no figure.
    order = np.lexsort([*np.nan_to_num(units, nan=-1).T, scores, groups])
    starts, places = np.cumsum(counts) - counts, np.argsort(order)
    first, last = (starts + cut)[groups], (starts + counts - cut - 1)[groups]
    held = scores[order[places.clip(first, last)]]
    centres = (np.bincount(groups, held) / counts)[groups]
    parts = centres + (held - centres) * (counts / (counts - 2 * cut))[groups]
    return (first <= places) & (places <= last), parts
