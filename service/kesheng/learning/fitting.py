"""Fit the three models, calibrate them and choose one, using only the students given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.learning.encoding import Encoding, encode
from kesheng.learning.features import Feature
from kesheng.learning.layers import Layer, Method, fit_categories, fit_marks, forward
from kesheng.learning.outcome import Outcome
from kesheng.learning.predictor import Predictor, Spread

FOLDS = 5
STUDENTS_FOR_ONE_FOLD = 2000  # from here, one fifth is enough to choose and calibrate on


@dataclass(frozen=True)
class Cohort:
    """Students whose outcome is known."""

    outcome: Outcome
    features: Sequence[Feature]
    behaviour: Floats  # a row for each student, and a column for each feature
    results: Floats
    people: Indexes  # the same for two rows of one student

    def part(self, rows: Mask) -> Self:
        return replace(
            self,
            behaviour=self.behaviour[rows],
            results=self.results[rows],
            people=self.people[rows],
        )

    def folds(self) -> Indexes:
        """Deal the students out in order of result, so that each fold has its share of the weak."""
        _, first_row, person = np.unique(self.people, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(0).permutation(len(first_row))
        place = np.lexsort((shuffled, self.results[first_row])).argsort()
        return np.asarray(place[person] % FOLDS)


class Fitted(NamedTuple):
    predictors: dict[Method, Predictor]
    chosen: Method


def fit(cohort: Cohort, hidden: Sequence[int]) -> Fitted:
    results, outputs = _held_out_outputs(cohort, hidden)
    is_category = cohort.outcome.kind == "category"
    encodings, layers = _fit_layers(cohort, hidden)
    # Waiting for even odds would miss most of those who fail, where few do.
    risk_line = np.clip(1.5 * cohort.outcome.is_bad(cohort.results).mean(), 0.2, 0.5)
    predictors = {
        method: Predictor(
            method=method,
            outcome=cohort.outcome,
            encodings=encodings,
            layers=layers[method],
            spread=None if is_category else Spread.fit(outputs[method][:, 0], results),
            risk_line=round(float(risk_line), 2),
        )
        for method in Method
    }
    loss = _log_loss if is_category else _squared_error
    return Fitted(predictors, choose({each: loss(outputs[each], results) for each in Method}))


def choose(losses: dict[Method, Floats]) -> Method:
    """Choose the simplest model, unless another beats it by over the gain's standard error."""
    chosen = Method.CONSTANT
    for method in (Method.LINEAR, Method.NETWORK):
        gains = losses[chosen] - losses[method]
        if gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains)):
            chosen = method
    return chosen


def _held_out_outputs(cohort: Cohort, hidden: Sequence[int]) -> tuple[Floats, dict[Method, Floats]]:
    folds = cohort.folds()
    results = []
    outputs: dict[Method, list[Floats]] = {method: [] for method in Method}
    for fold in [FOLDS // 2] if len(folds) >= STUDENTS_FOR_ONE_FOLD else range(FOLDS):
        encodings, layers = _fit_layers(cohort.part(folds != fold), hidden)
        inputs = encode(encodings, cohort.behaviour[folds == fold])
        results.append(cohort.results[folds == fold])
        for method in Method:
            outputs[method].append(forward(layers[method], inputs))
    return np.concatenate(results), {method: np.vstack(outputs[method]) for method in Method}


def _fit_layers(
    cohort: Cohort, hidden: Sequence[int]
) -> tuple[list[Encoding], dict[Method, list[Layer]]]:
    encodings = list(map(Encoding.fit, cohort.features, cohort.behaviour.T))
    inputs, count = encode(encodings, cohort.behaviour), len(cohort.outcome.levels)
    return encodings, {
        method: fit_categories(method, inputs, cohort.results, hidden, count)
        if cohort.outcome.kind == "category"
        else fit_marks(method, inputs, cohort.results, hidden)
        for method in Method
    }


def _log_loss(logits: Floats, categories: Floats) -> Floats:
    return np.asarray(-log_softmax(logits, axis=1)[np.arange(len(logits)), categories.astype(int)])


def _squared_error(outputs: Floats, marks: Floats) -> Floats:
    return (outputs[:, 0] - marks) ** 2
