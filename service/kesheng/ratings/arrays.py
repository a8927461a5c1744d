"""Arrays of answers, in which NaN is an answer that was skipped."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]


def row_means(values: Floats) -> Floats:
    """The mean of the answers that each row gave, or NaN if it gave none."""
    answered = (~np.isnan(values)).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(answered, answered, np.nan))


def group_means(values: Floats, groups: Indexes) -> Floats:
    """Each group's mean of each column, over the rows that have a value there; else NaN."""
    means = []
    for column in values.T:
        count = np.bincount(groups, ~np.isnan(column))
        means.append(np.bincount(groups, np.nan_to_num(column)) / np.where(count, count, np.nan))
    return np.transpose(means)
