"""Arrays of answers, in which NaN is an answer that was skipped."""

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes


def row_means(values: Floats, weights: Floats | float = 1) -> Floats:
    """Return the mean of the answers that each row gave, or NaN if it gave none with a weight."""
    answered = (~np.isnan(values) * weights).sum(axis=1)
    return np.asarray(np.nansum(values * weights, axis=1) / np.where(answered, answered, np.nan))


def group_means(values: Floats, groups: Indexes) -> Floats:
    """Return each group's mean of each column, over the rows that have a value there; else NaN."""
    means = []
    for column in values.T:
        count = np.bincount(groups, ~np.isnan(column))
        means.append(np.bincount(groups, np.nan_to_num(column)) / np.where(count, count, np.nan))
    return np.transpose(means)


def standardised(values: Floats) -> Floats:
    given = values[~np.isnan(values)]
    return (values - given.mean()) / (given.std() or 1) if len(given) else values


def correlation(first: Floats, second: Floats) -> float:
    """Return the correlation, or 0 unless it is beyond chance: a few rows must agree closely."""
    both = ~np.isnan(first + second)
    if both.sum() < 5:
        return 0
    found = float(np.mean(standardised(first[both]) * standardised(second[both])))
    return found if abs(found) > min(0.95, 3 / np.sqrt(both.sum())) else 0
