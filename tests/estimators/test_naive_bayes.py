import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.metrics import log_loss
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from kesheng.estimators.naive_bayes import WeightedNaiveBayes

LABELS = np.arange(12) % 3
counts = arrays(np.int64, (12, 5), elements=st.integers(0, 6))


@parametrize_with_checks([WeightedNaiveBayes(w) for w in ("uniform", "correlation", "fitted")])
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(counts, st.floats(0.01, 5))
def test_uniform_weights_are_multinomial_naive_bayes(rows, alpha):
    ours = WeightedNaiveBayes("uniform", alpha=alpha).fit(sparse.csr_array(rows), LABELS)
    theirs = MultinomialNB(alpha=alpha).fit(rows, LABELS)
    assert ours.predict_proba(rows) == pytest.approx(theirs.predict_proba(rows))


@given(counts, st.integers(1, 11), st.sampled_from(["uniform", "correlation", "fitted"]))
def test_learning_in_two_parts_equals_learning_at_once(rows, cut, weighting):
    whole = WeightedNaiveBayes(weighting).fit(rows, LABELS)
    parts = WeightedNaiveBayes(weighting).partial_fit(rows[:cut], LABELS[:cut], classes=[0, 1, 2])
    parts.partial_fit(rows[cut:], LABELS[cut:])
    if weighting == "fitted":
        parts.fit_weights(rows, LABELS)
    assert (parts.feature_weight_ >= 0).all()
    assert parts.predict_proba(rows) == pytest.approx(whole.predict_proba(rows))


def echoed_evidence(seed):
    """One strong cue, and a weak one copied eight times, which plain naive Bayes overcounts."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=600)
    strong, weak = (labels ^ (random.random(600) < noise) for noise in (0.1, 0.35))
    return np.column_stack([strong, 1 - strong, *[weak, 1 - weak] * 8]), labels


def test_fitted_weights_discount_repeated_evidence():
    rows, labels = echoed_evidence(seed=1)
    plain = WeightedNaiveBayes("uniform").fit(*echoed_evidence(seed=0))
    fitted = WeightedNaiveBayes("fitted").fit(*echoed_evidence(seed=0))
    assert fitted.score(rows, labels) > plain.score(rows, labels) + 0.15
    assert log_loss(labels, fitted.predict_proba(rows)) < 0.4


def test_fitted_weights_are_the_optimum_of_leave_one_out_likelihood():
    rows = np.random.default_rng(0).poisson(1 + 2 * np.eye(3, 4)[LABELS])
    fitted = WeightedNaiveBayes(pull=1e-9).fit(rows, LABELS)

    def loss(weights):
        total = 0
        for index, label in enumerate(LABELS):
            others = MultinomialNB().fit(np.delete(rows, index, 0), np.delete(LABELS, index))
            scores = others.feature_log_prob_ @ (weights * rows[index])
            total += np.logaddexp.reduce(scores) - scores[label]
        return total

    best = fitted.feature_weight_
    for nudge in np.vstack([np.eye(4), -np.eye(4)]) * 0.02:
        assert loss(np.maximum(best + nudge, 0)) >= loss(best) - 1e-6


def test_correlation_weights_favour_the_feature_that_tells_classes_apart():
    rows = [[5, 0, 5], [0, 5, 5]]
    weights = WeightedNaiveBayes("correlation").fit(rows, [0, 1]).feature_weight_
    assert weights == pytest.approx([2, 2, 0])


def test_new_rows_change_counts_and_keep_fitted_weights():
    rows, labels = echoed_evidence(seed=0)
    model = WeightedNaiveBayes().fit(rows, labels)
    weights = model.feature_weight_.copy()
    model.partial_fit(rows, 1 - labels, sample_weight=np.full(len(labels), 5))
    assert (model.feature_weight_ == weights).all()
    assert model.score(rows, 1 - labels) > 0.8


def test_an_unannounced_class_is_refused():
    model = WeightedNaiveBayes().fit([[1, 0], [0, 1]], ["a", "b"])
    with pytest.raises(ValueError, match="outside the classes"):
        model.partial_fit([[1, 1]], ["c"])
