"""The three models, fitted by scikit-learn and kept as plain weights.

A regression is a network with no hidden layer, and the constant guess is one with no weights.
"""

import warnings
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any

import numpy as np

from kesheng.estimators.arrays import Floats
from kesheng.learning.base import ModelPart

# These two were chosen on synthetic students and on every fifth row of OULAD.
ITERATIONS = 100
DECAY = 1.0
# Rows times weights in one pass. A network learns from a sample of more, which bounds its time.
MAX_WORK = 20_000_000
_UNSEEN_LOGIT = -12.0


class Method(StrEnum):
    """The kinds of model, from the simplest."""

    CONSTANT = "constant"
    LINEAR = "linear"
    NETWORK = "network"


class Layer(ModelPart):
    weights: list[list[float]]
    bias: list[float]


def forward(layers: Sequence[Layer], inputs: Floats) -> Floats:
    """Run the layers on the inputs, giving a column of marks or a logit for each category."""
    for depth, layer in enumerate(layers):
        inputs = (np.tanh(inputs) if depth else inputs) @ np.array(layer.weights) + layer.bias
    return inputs


def fit_marks(method: Method, inputs: Floats, marks: Floats, hidden: Sequence[int]) -> list[Layer]:
    from sklearn.linear_model import RidgeCV  # slow to import
    from sklearn.neural_network import MLPRegressor

    mean, deviation = marks.mean(), marks.std()
    if method is Method.CONSTANT or not deviation:
        return _layers([np.zeros((inputs.shape[1], 1))], [np.array([mean])])
    if method is Method.LINEAR:
        ridge = RidgeCV(np.logspace(-2, 4, 13)).fit(inputs, marks)
        return _layers([ridge.coef_[:, None]], [np.array([ridge.intercept_])])
    network = _network(MLPRegressor, inputs, (marks - mean) / deviation, hidden)
    weights, biases = network.coefs_, network.intercepts_
    return _layers(
        [*weights[:-1], weights[-1] * deviation], [*biases[:-1], biases[-1] * deviation + mean]
    )


def fit_categories(
    method: Method, inputs: Floats, categories: Floats, hidden: Sequence[int], count: int
) -> list[Layer]:
    from sklearn.exceptions import ConvergenceWarning  # slow to import
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    labels = categories.astype(int)
    if method is Method.CONSTANT or not np.ptp(labels):
        prior = np.log(np.bincount(labels, minlength=count) + 0.5)
        return _layers([np.zeros((inputs.shape[1], count))], [prior])
    if method is Method.LINEAR:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LogisticRegression(max_iter=2 * ITERATIONS).fit(inputs, labels)
        weights, biases = [fitted.coef_.T], [fitted.intercept_]
    else:
        fitted = _network(MLPClassifier, inputs, labels, hidden)
        weights, biases = fitted.coefs_, fitted.intercepts_
    # Of two categories scikit-learn scores only the second, and a fold may lack a rare one.
    last_weights, last_bias = np.zeros((len(weights[-1]), count)), np.full(count, _UNSEEN_LOGIT)
    last_bias[fitted.classes_] = 0
    scored = fitted.classes_[-len(biases[-1]) :]
    last_weights[:, scored], last_bias[scored] = weights[-1], biases[-1]
    return _layers([*weights[:-1], last_weights], [*biases[:-1], last_bias])


def _network(kind: type, inputs: Floats, targets: Floats, hidden: Sequence[int]) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    weights = sum(before * after for before, after in pairwise([inputs.shape[1], *hidden]))
    rows = np.random.default_rng(0).permutation(len(inputs))[: MAX_WORK // weights]
    network = kind(
        hidden_layer_sizes=tuple(hidden),
        activation="tanh",
        solver="lbfgs",
        alpha=DECAY,
        max_iter=ITERATIONS,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(inputs[rows], targets[rows])


def _layers(weights: Sequence[Floats], biases: Sequence[Floats]) -> list[Layer]:
    pairs = zip(weights, biases, strict=True)
    return [Layer(weights=matrix.tolist(), bias=bias.tolist()) for matrix, bias in pairs]
