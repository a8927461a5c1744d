"""A fitted model, and the forecast that it makes from behaviour."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import Saved
from kesheng.learning.encoding import Encoding, encode
from kesheng.learning.layers import Layer, Method, forward
from kesheng.learning.outcome import Outcome
from kesheng.learning.spread import Spread


class Forecast(NamedTuple):
    """A row for each student."""

    values: Floats  # a mark, or the likeliest category's index
    low: Floats  # NaN for a category
    high: Floats
    chances: Floats  # of each grade or category
    risk: Floats  # the chance of a bad outcome
    at_risk: Mask


class Predictor(Saved):
    method: Method
    outcome: Outcome
    encodings: list[Encoding]
    layers: list[Layer]
    spread: Spread | None  # None for categories
    risk_line: float  # the risk from which a student is listed

    def standing(self, behaviour: Floats) -> Floats:
        """The predicted mark, or the chance of a good outcome: higher is better."""
        if self.spread:
            return self._outputs(behaviour)[:, 0]
        return 1 - self.forecast(behaviour).risk

    def forecast(self, behaviour: Floats, doubt: Floats | float = 0.0) -> Forecast:
        """`doubt` is a further error in marks, for what is not known about a student."""
        outputs, outcome = self._outputs(behaviour), self.outcome
        if self.spread is None:
            chances = softmax(outputs, axis=1)
            risk = chances @ [float(level.is_bad) for level in outcome.levels]
            none = np.full(len(risk), np.nan)
            likeliest = chances.argmax(axis=1).astype(float)
            return Forecast(likeliest, none, none, chances, risk, self._listed(risk))

        floor = -np.inf if outcome.floor is None else outcome.floor
        ceiling = np.inf if outcome.ceiling is None else outcome.ceiling
        marks = outputs[:, 0]
        scale = np.hypot(self.spread.scale(marks), doubt)
        low, high = self.spread.interval(marks, scale)
        edges = outcome.grade_edges()
        if outcome.kind == "grade":
            floor, ceiling = outcome.levels[0].mark, outcome.levels[-1].mark
        below = [self.spread.chance_below(edge, marks, scale) for edge in edges]
        chances = np.diff([np.zeros(len(marks)), *below, np.ones(len(marks))], axis=0).T
        risk = self.spread.chance_below(outcome.pass_mark, marks, scale)
        marks, low, high = np.clip([marks, low, high], floor, ceiling)
        listed = self._listed(risk) | (marks < outcome.pass_mark)
        return Forecast(marks, low, high, chances, risk, listed)

    def _listed(self, risk: Floats) -> Mask:
        return (risk >= self.risk_line) & (self.method is not Method.CONSTANT)

    def _outputs(self, behaviour: Floats) -> Floats:
        return forward(self.layers, encode(self.encodings, behaviour))
