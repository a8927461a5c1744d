import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from kesheng.estimators.bp_network import BPNetwork, steepness


@parametrize_with_checks([BPNetwork(iterations=100)])
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_activation_flattens_as_published():
    assert [steepness(t) for t in (0, 1, 2, 9, 5000)] == pytest.approx([100, 75, 56.25, 10, 10])


@settings(max_examples=20)
@given(st.integers(0, 99), st.floats(0.2, 1), st.integers(1, 15), st.booleans())
def test_the_gradient_is_that_of_the_loss(seed, height, iterations, is_sparse):
    random = np.random.default_rng(seed)
    rows, labels, weights = random.normal(3, 2, (9, 4)), np.arange(9) % 3, random.random(9)
    rows = sparse.csr_array(rows) if is_sparse else rows
    net = BPNetwork(3, height=height, iterations=iterations).fit(rows, labels)
    batch = rows, height * np.eye(3)[labels], weights
    parameters = net.hidden_weights_, net.output_weights_, net.hidden_bias_, net.output_bias_
    for parameter, gradient in zip(parameters, net.loss_and_gradients(*batch)[1], strict=True):
        for place in np.ndindex(parameter.shape):
            value, losses = parameter[place], []
            for step in 1e-7, -1e-7:
                parameter[place] = value + step
                losses.append(net.loss_and_gradients(*batch)[0])
            parameter[place] = value
            numeric = (losses[0] - losses[1]) / 2e-7
            assert gradient[place] == pytest.approx(numeric, rel=1e-4, abs=1e-6)


def test_learns_exclusive_or_whatever_the_inputs_scale():
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 50)
    labels, stretched = rows[:, 0] ^ rows[:, 1], rows * [1000, 0.01] - 7
    plain, scaled = (BPNetwork().fit(each, labels) for each in (rows, stretched))
    assert plain.score(rows, labels) == 1
    assert scaled.predict_proba(stretched) == pytest.approx(plain.predict_proba(rows), abs=1e-3)
