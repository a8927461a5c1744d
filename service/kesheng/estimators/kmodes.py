"""k-modes with fixed starting centres, co-occurrence distance, and K by the elbow."""

from numbers import Integral
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils import Tags
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from kesheng.estimators.arrays import Floats, Indexes
from kesheng.estimators.mode_search import ModeSearch, one_hot
from kesheng.estimators.options import Distance

# Different values stay this far apart even when they keep the same company, as they all do in a
# table of every combination.
LEAST_DISTANCE = 0.01
SEARCH_ROWS = 1000  # the starting centres are sought among so many, however many rows there are
MAX_VALUES = 5000  # of all attributes together; their distances take 200 MB


def matching(value_counts: list[int]) -> list[Floats]:
    return [1 - np.eye(count) for count in value_counts]


def cooccurrence(
    one_hot: sparse.csr_array, weight: Floats, value_counts: list[int]
) -> list[Floats]:
    """Find Ahmad and Dey's distances: values are close if other attributes look alike with both.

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


def elbow(sse: Floats) -> int:
    """Return the K whose error lies furthest below the line from the first K's to the last's.

    `sse` starts at K = 1. Its root is used, or the first split would outweigh all later ones.
    """
    error = np.sqrt(sse)
    below = np.linspace(error[0], error[-1], len(error)) - error
    # With no bend, every K gains as much as the one before it.
    return int(below.argmax()) + 1 if below.max() > 0 else int(error.argmin()) + 1


class KModes(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters rows of categories. The same rows, in any order, give the same clusters.

    - `n_clusters`: None takes the elbow of the SSE over K = 1 to `max_clusters`, and keeps that
      curve in `sse_by_k_`. Fewer clusters come out if there are fewer distinct rows.
    - `distance`: "cooccurrence" learns how alike an attribute's values are from the other
      attributes, and "matching" counts the attributes that differ.
    - `ordered`: the values are numbers on a scale, and distances add up along it.
    - `relocate`: once the centres settle, try each somewhere else, and keep what lowers the SSE.
    """

    cluster_centers_: NDArray[Any]
    labels_: Indexes
    n_clusters_: int
    sse_by_k_: Floats
    _centres: Indexes

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        distance: Distance = "cooccurrence",
        ordered: bool = False,
        relocate: bool = True,
        max_clusters: int = 8,
    ) -> None:
        self.n_clusters = n_clusters
        self.distance = distance
        self.ordered = ordered
        self.relocate = relocate
        self.max_clusters = max_clusters

    def fit(self, X: Any, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        most = self.max_clusters if self.n_clusters is None else self.n_clusters
        if not isinstance(most, Integral) or most < 1:
            raise ValueError("n_clusters and max_clusters must be whole numbers above 0.")
        if self.distance not in get_args(Distance):
            raise ValueError(f"Unknown distance {self.distance!r}.")
        X = validate_data(self, X, dtype=np.float64 if self.ordered else None)
        weight = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        search = self._prepare(X[weight > 0], weight[weight > 0])

        sample = search.sample(SEARCH_ROWS)
        starts = search.most_typical()
        while len(starts) < min(most, len(sample.rows)):
            starts = sample.with_another(starts)

        def centres_for(k: int) -> Indexes:
            centres = sample.settled(starts[:k])
            return search.settled(sample.relocated(centres) if self.relocate else centres)

        if self.n_clusters is None:
            choices = [centres_for(k + 1) for k in range(len(starts))]
            self.sse_by_k_ = np.array([search.sse(centres) for centres in choices])
            # With a centre for each distinct row, the error stays at 0.
            centres = choices[elbow(np.pad(self.sse_by_k_, (0, most - len(choices)))) - 1]
        else:
            centres = centres_for(len(starts))
        self._centres = centres[np.unique(search.distances(centres).argmin(axis=1))]
        self.n_clusters_ = len(self._centres)
        modes = self._encoder.inverse_transform(self._centres - self._bounds[:-1])
        self.cluster_centers_ = modes.astype(X.dtype)
        self.inertia_ = search.sse(self._centres)
        self.labels_ = self._nearest(X)
        return self

    def predict(self, X: Any) -> Indexes:
        """Return each row's nearest centre. A value that `fit` never saw has no say."""
        check_is_fitted(self)
        dtype = np.float64 if self.ordered else None
        return self._nearest(validate_data(self, X, dtype=dtype, reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags

    def _prepare(self, X: NDArray[Any], weight: Floats) -> ModeSearch:
        """Fold equal rows into one, and learn the distances between values."""
        self._encoder = OrdinalEncoder(
            dtype=np.intp, handle_unknown="use_encoded_value", unknown_value=-1
        )
        codes = self._encoder.fit_transform(X)
        counts = [len(values) for values in self._encoder.categories_]
        if sum(counts) > MAX_VALUES:
            raise ValueError(f"X has over {MAX_VALUES} categories. Drop ids and bin measurements.")
        self._bounds = np.cumsum([0, *counts])
        rows, place = _distinct(codes, counts)
        rows, weight = rows + self._bounds[:-1], np.bincount(place, weight).astype(np.float64)

        if self.distance == "matching":
            tables = matching(counts)
        else:
            tables = cooccurrence(one_hot(rows, sum(counts)), weight, counts)
        if self.ordered:
            tables = list(map(along_scale, tables, self._encoder.categories_))
        self.value_distances_ = tables
        return ModeSearch(rows, weight, self._bounds, block_diag(*tables))

    def _nearest(self, X: NDArray[Any]) -> Indexes:
        codes = self._encoder.transform(X) + 1  # an unseen value becomes 0
        rows, place = _distinct(codes, [len(table) + 1 for table in self.value_distances_])
        distances = np.zeros((len(rows), len(self._centres)))
        centres = self._centres - self._bounds[:-1]
        for table, values, modes in zip(self.value_distances_, rows.T, centres.T, strict=True):
            distances += np.pad(table[:, modes], [(1, 0), (0, 0)])[values]
        return np.asarray(distances.round(9).argmin(axis=1)[place])


def _distinct(codes: Indexes, counts: list[int]) -> tuple[Indexes, Indexes]:
    """Return the distinct rows in order, and each row's place among them.

    A row is packed into one number, which sorts far faster than numpy's `unique` sorts rows.
    """
    key, span = np.zeros(len(codes), dtype=np.int64), 1
    for column, count in zip(codes.T, counts, strict=True):
        if span * count >= 2**62:
            key, span = np.unique(key, return_inverse=True)[1], len(codes)
        key, span = key * count + column, span * count
    keys, place = np.unique(key, return_inverse=True)
    example = np.empty(len(keys), dtype=np.intp)
    example[place] = np.arange(len(codes))
    return codes[example], place
