"""Multinomial naive Bayes in which each feature has a say of its own."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_is_fitted,
    check_non_negative,
    validate_data,
)

Floats = NDArray[np.float64]
Weighting = Literal["uniform", "correlation", "fitted"]

SEARCH = {"maxiter": 100, "ftol": 1e-12, "gtol": 1e-8}


class WeightedNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts argmax over c of P(c) · Π P(j | c) ^ (w_j · x_j), for counts x.

    `weighting` chooses the weights w:

    - "uniform": all 1, which is scikit-learn's MultinomialNB.
    - "correlation": how far the correlation probability F = P(c | j) is from the classes' shares,
      scaled so that the average occurrence weighs 1.
    - "fitted": the non-negative weights of greatest conditional likelihood. First each group in
      `feature_groups` gets one weight, then each feature its own, drawn to its group's by `pull`.

    `alpha` is the additive smoothing.
    """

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

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if hasattr(self, "classes_"):
            del self.classes_
        self.partial_fit(X, y, sample_weight=sample_weight)
        return self.fit_weights(X, y, sample_weight) if self.weighting == "fitted" else self

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add rows to the counts. Fitted weights stay as they are until `fit_weights`."""
        first = not hasattr(self, "classes_")
        X, y, row_weight = self._validate_rows(X, y, sample_weight, reset=first)
        if first:
            self._start(np.unique(y if classes is None else classes), X.shape[1])
        membership = self._one_hot(y) * row_weight[:, None]
        self.class_count_ += membership.sum(axis=0)
        self.feature_count_ += (X.T @ membership).T
        if self.weighting == "correlation":
            self.feature_weight_ = self._correlation_weights()
        return self

    def fit_weights(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the weights to rows that are already counted, such as the best-labelled ones.

        Each row is judged by the counts without it. Otherwise a rare feature would look reliable
        merely because it predicts the row that it came from.
        """
        check_is_fitted(self)
        X, y, row_weight = self._validate_rows(X, y, sample_weight, reset=False)
        truth = self._one_hot(y)
        log_prob = self.feature_log_prob_ - self.feature_log_prob_.mean(axis=0)
        own_part = self._own_log_prob(X, truth.argmax(axis=1), np.minimum(row_weight, 1))
        log_prior = self.class_log_prior_

        def loss_and_slope(weight: Floats) -> tuple[float, Floats]:
            scores = X @ (log_prob * weight).T + log_prior - truth * (own_part @ weight)[:, None]
            log_posterior = log_softmax(scores, axis=1)
            error = (np.exp(log_posterior) - truth) * row_weight[:, None]
            slope = ((X.T @ error).T * log_prob).sum(axis=0) - own_part.T @ error[truth]
            return -row_weight @ log_posterior[truth], slope

        def fit_shared(group_of: NDArray[np.intp], usual: Floats) -> Floats:
            """One weight for each group, searched in steps that suit the group's curvature."""
            step = 1 / np.sqrt(self.pull + np.bincount(group_of, curvature))

            def objective(steps: Floats) -> tuple[float, Floats]:
                loss, slope = loss_and_slope((steps * step)[group_of])
                stray = steps * step - usual
                gradient = np.bincount(group_of, slope) + self.pull * stray
                return loss + self.pull / 2 * stray @ stray, gradient * step

            best = minimize(objective, usual / step, jac=True, bounds=Bounds(0), options=SEARCH)
            return np.asarray(best.x * step)[group_of]

        curvature = (X.power(2).T @ row_weight) * log_prob.var(axis=0) / 4
        groups = np.zeros(X.shape[1]) if self.feature_groups is None else self.feature_groups
        names, group_of = np.unique(groups, return_inverse=True)
        by_group = fit_shared(group_of, usual=np.ones(len(names)))
        self.feature_weight_ = fit_shared(np.arange(X.shape[1]), usual=by_group)
        return self

    @property
    def feature_log_prob_(self) -> Floats:
        smoothed: Floats = self.feature_count_ + self.alpha
        return np.asarray(np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True)))

    @property
    def class_log_prior_(self) -> Floats:
        # A class may have no rows yet. The floor keeps its score finite.
        shares: Floats = np.maximum(self.class_count_ / self.class_count_.sum(), 1e-300)
        return np.log(shares)

    def predict_log_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        scores = X @ (self.feature_log_prob_ * self.feature_weight_).T + self.class_log_prior_
        return np.asarray(log_softmax(scores, axis=1))

    def predict_proba(self, X: Any) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # the checks' Gaussian blobs are not counts
        return tags

    def _start(self, classes: NDArray[Any], n_features: int) -> None:
        if self.weighting not in ("uniform", "correlation", "fitted"):
            raise ValueError(f"Unknown weighting {self.weighting!r}.")
        if self.alpha <= 0 or self.pull <= 0:
            raise ValueError("alpha and pull must be above 0.")
        self.classes_ = classes
        self.class_count_: Floats = np.zeros(len(classes))
        self.feature_count_: Floats = np.zeros((len(classes), n_features))
        self.feature_weight_ = np.ones(n_features)

    def _validate_rows(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, *, reset: bool
    ) -> tuple[sparse.csr_array, NDArray[Any], Floats]:
        X, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, reset=reset)
        check_non_negative(X, type(self).__name__)
        check_classification_targets(labels)
        counts = sparse.csr_array(X, copy=True)
        counts.sum_duplicates()
        return counts, labels, _check_sample_weight(sample_weight, X, ensure_non_negative=True)

    def _one_hot(self, y: NDArray[Any]) -> NDArray[np.bool_]:
        one_hot: NDArray[np.bool_] = y[:, None] == self.classes_
        if not one_hot.any(axis=1).all():
            raise ValueError(f"y has labels outside the classes {self.classes_.tolist()}.")
        return one_hot

    def _correlation_weights(self) -> Floats:
        """The total variation between P(c | j) and P(c), with a rare feature drawn towards 0."""
        occurrences = self.feature_count_.sum(axis=0)
        if not occurrences.any():
            return np.ones(len(occurrences))
        shares = self.feature_count_.sum(axis=1, keepdims=True) / occurrences.sum()
        correlation = (self.feature_count_ + self.alpha * shares) / (occurrences + self.alpha)
        distance: Floats = np.abs(correlation - shares).sum(axis=0) / 2
        average = float(np.average(distance, weights=occurrences))
        return distance / average if average > 1e-12 else np.ones_like(distance)

    def _own_log_prob(
        self, X: sparse.csr_array, class_of_row: NDArray[np.intp], counted: Floats
    ) -> sparse.csr_array:
        """For each count in X, what its own row adds to its log-probability in the row's class."""
        cells = X.tocoo()
        smoothed = self.feature_count_ + self.alpha
        count = smoothed[class_of_row[cells.row], cells.col]
        total = smoothed.sum(axis=1)[class_of_row]
        count_without = np.maximum(count - cells.data * counted[cells.row], self.alpha)
        total_without = np.maximum(total - X.sum(axis=1) * counted, self.alpha * X.shape[1])
        gain = np.log(count / count_without) - np.log(total / total_without)[cells.row]
        return sparse.csr_array((cells.data * gain, (cells.row, cells.col)), shape=X.shape)
