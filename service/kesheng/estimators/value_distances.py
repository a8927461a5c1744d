"""How far apart the values of a categorical attribute are."""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from kesheng.estimators.arrays import Floats

Distance = Literal["cooccurrence", "matching"]

# Different values stay this far apart even when they keep the same company, as they all do in a
# table of every combination.
LEAST_DISTANCE = 0.01


def matching(value_counts: list[int]) -> list[Floats]:
    return [1 - np.eye(count) for count in value_counts]


def cooccurrence(
    one_hot: sparse.csr_array, weight: Floats, value_counts: list[int]
) -> list[Floats]:
    """Ahmad and Dey's distance: two values are close if the other attributes look alike with both.

    Over another attribute's values v, their Σ max(P(v|x), P(v|y)) - 1 is ½ Σ |P(v|x) - P(v|y)|.
    """
    others = len(value_counts) - 1
    if not others:
        return matching(value_counts)
    together = (one_hot.T @ one_hot.multiply(weight[:, None])).toarray()
    company = together / together.diagonal()[:, None]
    tables = []
    for stop, count in zip(np.cumsum(value_counts), value_counts, strict=True):
        own = slice(stop - count, stop)
        profiles = np.delete(company[own], own, axis=1)
        apart = cdist(profiles, profiles, "cityblock") / (2 * others)
        tables.append(np.maximum(apart, LEAST_DISTANCE * (1 - np.eye(count))))
    return tables


def along_scale(table: Floats, values: Floats) -> Floats:
    """Add up the steps between neighbouring values, so that 1 is never nearer to 5 than to 3."""
    position = np.append(0, np.cumsum(table.diagonal(1) * np.diff(values)))
    return np.asarray(np.abs(position[:, None] - position))
