"""Responses that point away from their group's, by the cosine about the scale's midpoint."""

from typing import NamedTuple

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.ratings.arrays import group_means

# These were chosen on the Türkiye Student Evaluation, with planted responses.
# Centred answers run from -1 to 1, so on five points 0.5 is one point.
LEAST_LEAN = 0.15  # a group whose mean is nearer the midpoint has no direction to stray from
LEAST_REACH = 0.5  # nor has a response whose answers are, on the whole, nearer than this
OPPOSED_COSINE = -0.5
UNRELATED_COSINE, UNRELATED_REACH = 0.2, 0.65  # a mixed verdict is milder than random clicks
LEAST_UNIFORM_ITEMS = 3
NEIGHBOURS = 3
_MAX_DONORS = 1000


class Abnormality(NamedTuple):
    abnormal: Mask
    cosine: Floats  # 0 where the response or its group's mean has no direction


def find_abnormal(units: Floats, groups: Indexes) -> Abnormality:
    """Flag the firm responses that oppose their group or are unrelated to it, while they are few.

    Many of a kind are a body of opinion. The more a group agrees, the more strays it takes to make
    one: a tenth of a group that averages 3.4 out of 5, and three tenths of one that averages 4.2.
    """
    answered = ~np.isnan(units)
    centred = np.where(answered, 2 * units - 1, 0)
    sizes = np.bincount(groups)
    means = np.nan_to_num(2 * group_means(units, groups) - 1)
    lean = np.abs(np.bincount(groups, centred.sum(axis=1) / answered.sum(axis=1)) / sizes).round(9)

    usual = np.where(answered, means[groups], 0)
    length = np.linalg.norm(centred, axis=1)
    lengths = length * np.linalg.norm(usual, axis=1)
    cosine = (np.einsum("ij,ij->i", centred, usual) / np.where(lengths, lengths, 1)).round(9)

    count = answered.sum(axis=1)
    # A single answer has no pattern: to flag it would be to flag being unhappy.
    judged = (count > 1) & (lean[groups] >= LEAST_LEAN)
    reach = (length / np.sqrt(count)).round(9)
    opposed = (cosine <= OPPOSED_COSINE) & (reach >= LEAST_REACH)
    unrelated = ~opposed & (cosine < UNRELATED_COSINE) & (reach >= UNRELATED_REACH)
    abnormal = np.zeros(len(units), dtype=bool)
    for kind in (judged & opposed, judged & unrelated):
        abnormal |= kind & (np.bincount(groups, kind) / sizes < lean / 2 + 1e-9)[groups]
    return Abnormality(abnormal, cosine)


def find_uniform(units: Floats) -> Mask:
    """Mark the responses that give one answer to everything."""
    enough = (~np.isnan(units)).sum(axis=1) >= LEAST_UNIFORM_ITEMS
    return np.asarray(enough & (np.nanmin(units, axis=1) == np.nanmax(units, axis=1)))


def corrected(units: Floats, groups: Indexes, abnormal: Mask) -> Floats:
    """Give each abnormal response the median answers of the normal ones nearest it in its group."""
    from scipy.spatial import KDTree  # slow to import

    repaired = units.copy()
    order = np.argsort(groups, kind="stable")
    for members in np.split(order, np.cumsum(np.bincount(groups))[:-1]):
        strays = members[abnormal[members]]
        if len(strays):
            normal = units[members[~abnormal[members]]]
            donors = normal[np.lexsort(normal.T)][:: len(normal) // _MAX_DONORS + 1]
            nearest = KDTree(donors).query(
                units[strays], range(1, min(NEIGHBOURS, len(donors)) + 1)
            )
            repaired[strays] = np.quantile(donors[nearest[1]], 0.5, axis=1, method="lower")
    return repaired
