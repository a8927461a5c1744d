"""Naive Bayes in which each feature has a say of its own: for counts, and for categories."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative

from kesheng.estimators.arrays import Floats, Indexes
from kesheng.estimators.weighted_counts import WeightedCounts, Weighting

__all__ = ["WeightedCategoricalNB", "WeightedNaiveBayes", "Weighting"]


class WeightedNaiveBayes(WeightedCounts):
    """Multinomial naive Bayes for sparse or dense counts, such as those of words.

    `weighting` chooses each feature's exponent:

    - "uniform": all 1, which is scikit-learn's MultinomialNB.
    - "correlation": how far the correlation probability F = P(c | j) is from the classes' shares,
      scaled so that the average occurrence weighs 1.
    - "fitted": the non-negative weights of greatest conditional likelihood. First each group in
      `feature_groups` gets one weight, then each feature its own, drawn to its group's by `pull`.

    `alpha` is the additive smoothing.
    """

    _input_checks: ClassVar = {"accept_sparse": "csr", "dtype": np.float64}

    def __init__(
        self,
        weighting: Weighting = "fitted",
        *,
        alpha: float = 1.0,
        pull: float = 1.0,
        feature_groups: ArrayLike | None = None,
    ) -> None:
        self.weighting = weighting
        self.alpha = alpha
        self.pull = pull
        self.feature_groups = feature_groups

    @classmethod
    def from_counts(
        cls,
        class_count: ArrayLike,
        feature_count: ArrayLike,
        feature_weight: ArrayLike,
        alpha: float,
    ) -> Self:
        """A saved model with classes 0, 1, ..., for `partial_fit`, which keeps its weights."""
        model = cls("fitted", alpha=alpha)
        model.class_count_ = np.array(class_count, dtype=np.float64)
        model.feature_count_ = np.array(feature_count, dtype=np.float64)
        model.feature_weight_ = np.array(feature_weight, dtype=np.float64)
        model.classes_ = np.arange(len(model.class_count_))
        model.n_features_in_ = len(model.feature_weight_)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' Gaussian blobs are not counts
        return tags

    def _add_features(self, X: Any, row_weight: Floats) -> None:
        self._widen(np.ones(X.shape[1] - len(self.feature_weight_)))

    def _counts(self, X: Any) -> sparse.csr_array:
        check_non_negative(X, type(self).__name__)
        counts = sparse.csr_array(X, copy=True)
        counts.sum_duplicates()
        return counts

    def _totals(self) -> Floats:
        totals = (self.feature_count_ + self.alpha).sum(axis=1, keepdims=True)
        return np.broadcast_to(totals, self.feature_count_.shape)

    def _part_of_totals(self, counts: sparse.csr_array) -> Floats:
        return np.asarray(counts.sum(axis=1))

    def _weight_groups(self) -> list[ArrayLike]:
        features = np.arange(self.n_features_in_)
        return [features * 0 if self.feature_groups is None else self.feature_groups, features]


class WeightedCategoricalNB(WeightedCounts):
    """Naive Bayes for attributes whose values, numbers or strings, are categories.

    Each value of each attribute is a feature. One never seen in training says nothing, until
    `partial_fit` meets it. The settings are those of `WeightedNaiveBayes`, with "uniform" giving
    scikit-learn's CategoricalNB. "fitted" finds one weight for all attributes, then one for each.
    """

    _input_checks: ClassVar = {"dtype": None}

    def __init__(
        self, weighting: Weighting = "fitted", *, alpha: float = 1.0, pull: float = 1.0
    ) -> None:
        self.weighting = weighting
        self.alpha = alpha
        self.pull = pull

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _start(self, classes: NDArray[Any]) -> None:
        super()._start(classes)
        # For each feature, its attribute's index and its value.
        self.attributes_: Indexes = np.zeros(0, dtype=np.intp)
        self.values_: list[Any] = []

    def _add_features(self, X: Any, row_weight: Floats) -> None:
        known = self._column_of()
        usual = dict(zip(self.attributes_.tolist(), self.feature_weight_, strict=True))
        for attribute, values in enumerate(X[row_weight > 0].T):
            new = [value for value in _categories(values)[0] if (attribute, value) not in known]
            self.attributes_ = np.append(self.attributes_, np.full(len(new), attribute))
            self.values_ = [*self.values_, *new]
            self._widen(np.full(len(new), usual.get(attribute, 1.0)))

    def _counts(self, X: Any) -> sparse.csr_array:
        column_of = self._column_of()
        columns = np.empty(X.shape, dtype=np.intp)
        for attribute, values in enumerate(X.T):
            categories, category_of = _categories(values)
            found = [column_of.get((attribute, value), -1) for value in categories]
            columns[:, attribute] = np.take(found, category_of)
        seen = columns >= 0
        cells = np.nonzero(seen)[0], columns[seen]
        return sparse.csr_array((np.ones(seen.sum()), cells), shape=(len(X), len(column_of)))

    def _totals(self) -> Floats:
        smoothing = self.alpha * np.bincount(self.attributes_)[self.attributes_]
        return np.asarray(self.class_count_[:, None] + smoothing)

    def _part_of_totals(self, counts: sparse.csr_array) -> Floats:
        return np.ones(counts.shape[0])

    def _weight_groups(self) -> list[ArrayLike]:
        return [self.attributes_ * 0, self.attributes_]

    def _column_of(self) -> dict[tuple[int, Any], int]:
        features = zip(self.attributes_.tolist(), self.values_, strict=True)
        return {feature: column for column, feature in enumerate(features)}


def _categories(values: NDArray[Any]) -> tuple[list[Any], list[int]]:
    """The distinct values, and each row's place among them. They need not be sortable."""
    place_of: dict[Any, int] = {}
    places = [place_of.setdefault(value, len(place_of)) for value in values.tolist()]
    return list(place_of), places
