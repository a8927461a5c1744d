import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from kesheng.estimators.naive_bayes import WeightedCategoricalNB

WEIGHTINGS = ["uniform", "correlation", "fitted"]
LABELS = np.arange(12) % 3
answers = arrays("U1", (12, 4), elements=st.sampled_from("优良中差"))


@parametrize_with_checks([WeightedCategoricalNB(weighting) for weighting in WEIGHTINGS])
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(answers, st.floats(0.01, 5))
def test_uniform_weights_are_categorical_naive_bayes(rows, alpha):
    codes = OrdinalEncoder().fit_transform(rows)
    ours = WeightedCategoricalNB("uniform", alpha=alpha).fit(rows, LABELS)
    theirs = CategoricalNB(alpha=alpha).fit(codes, LABELS)
    assert ours.predict_proba(rows) == pytest.approx(theirs.predict_proba(codes))


@given(answers, st.integers(1, 11), st.sampled_from(WEIGHTINGS))
def test_learning_in_two_parts_equals_learning_at_once(rows, cut, weighting):
    whole = WeightedCategoricalNB(weighting).fit(rows, LABELS)
    parts = WeightedCategoricalNB(weighting)
    parts.partial_fit(rows[:cut], LABELS[:cut], [0, 1, 2]).partial_fit(rows[cut:], LABELS[cut:])
    if weighting == "fitted":
        parts.fit_weights(rows, LABELS)
    assert (parts.feature_weight_ >= 0).all()
    assert parts.predict_proba(rows) == pytest.approx(whole.predict_proba(rows), abs=1e-4)


@given(answers)
def test_an_unseen_value_says_nothing(rows):
    with_item = WeightedCategoricalNB("uniform").fit(rows, LABELS)
    without = WeightedCategoricalNB("uniform").fit(rows[:, 1:], LABELS)
    unseen = np.column_stack([np.full(12, "?"), rows[:, 1:]])
    assert with_item.predict_proba(unseen) == pytest.approx(without.predict_proba(rows[:, 1:]))


def test_partial_fit_learns_a_new_value_at_its_attributes_weight():
    model = WeightedCategoricalNB().fit([["a"], ["b"]] * 10, [0, 1] * 10)
    model.partial_fit([["c"]] * 3, [1] * 3)
    assert model.predict_proba([["c"]])[0, 1] > 0.8
    assert len(set(model.feature_weight_)) == 1


def test_fitted_weights_are_the_optimum_of_leave_one_out_likelihood():
    random = np.random.default_rng(0)
    labels = np.arange(30) % 3
    rows = (labels[:, None] + (random.random((30, 3)) < [0.3, 0.4, 0.6])) % 3
    fitted = WeightedCategoricalNB(pull=1e-9).fit(rows, labels)

    def loss(weights):
        total = 0
        for index, label in enumerate(labels):
            others = CategoricalNB().fit(np.delete(rows, index, 0), np.delete(labels, index))
            parts = zip(weights, others.feature_log_prob_, rows[index], strict=True)
            scores = sum(weight * log_prob[:, value] for weight, log_prob, value in parts)
            total += np.logaddexp.reduce(scores) - scores[label]
        return total

    best = fitted.feature_weight_[np.unique(fitted.attributes_, return_index=True)[1]]
    for nudge in np.vstack([np.eye(3), -np.eye(3)]) * 0.02:
        assert loss(np.maximum(best + nudge, 0)) >= loss(best) - 1e-6
