"""A fitted model, the spread of its errors on students it had not seen, and its forecasts."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import ModelPart
from kesheng.learning.encoding import Encoding, encode
from kesheng.learning.layers import Layer, Method, forward
from kesheng.learning.outcome import Outcome

COVERAGE = 0.9
_LEVELS = np.array([0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99])
_STUDENTS_TO_HALF_TRUST_SLOPE = 100


class Spread(ModelPart):
    """Quantiles of the errors, each divided by the usual error at its prediction.

    Marks have a long lower tail and vary more among weak students, so an interval is neither
    symmetric nor of one width.
    """

    usual_error: float
    centre: float
    slope: float
    quantiles: list[float]

    @classmethod
    def fit(cls, predicted: Floats, marks: Floats) -> Self:
        errors, offsets = marks - predicted, predicted - predicted.mean()
        trust = len(marks) / (len(marks) + _STUDENTS_TO_HALF_TRUST_SLOPE)
        # A constant guess differs between folds only by chance.
        varies = offsets.std() > 0.1 * marks.std()
        spread = cls(
            usual_error=max(np.abs(errors).mean(), 1e-9),
            centre=predicted.mean(),
            slope=trust * (offsets @ np.abs(errors)) / (offsets @ offsets) if varies else 0,
            quantiles=[],
        )
        # The k-th of n errors is passed k/(n + 1) of the time, which "weibull" allows for.
        quantiles = np.quantile(errors / spread.scale(predicted), _LEVELS, method="weibull")
        return spread.model_copy(update={"quantiles": quantiles.tolist()})

    def scale(self, predicted: Floats) -> Floats:
        scale = self.usual_error + self.slope * (predicted - self.centre)
        return scale.clip(self.usual_error / 2, self.usual_error * 3)

    def interval(self, predicted: Floats, scale: Floats) -> tuple[Floats, Floats]:
        low, high = np.interp([(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], _LEVELS, self.quantiles)
        return predicted + min(low, 0) * scale, predicted + max(high, 0) * scale

    def chance_below(self, mark: float, predicted: Floats, scale: Floats) -> Floats:
        return np.asarray(np.interp((mark - predicted) / scale, self.quantiles, _LEVELS))


class Forecast(NamedTuple):
    """A model's outputs, each with a row for every student."""

    values: Floats  # a mark, or the likeliest category's index
    low: Floats  # NaN for a category
    high: Floats
    chances: Floats  # of each grade or category
    risk: Floats  # the chance of a bad outcome
    at_risk: Mask


class Predictor(ModelPart):
    method: Method
    outcome: Outcome
    encodings: list[Encoding]
    layers: list[Layer]
    spread: Spread | None  # None for categories
    risk_line: float  # the risk from which a student is listed

    def standing(self, behaviour: Floats) -> Floats:
        """Return the predicted mark, or the chance of a good outcome: higher is better."""
        if self.spread:
            return self._outputs(behaviour)[:, 0]
        return 1 - self.forecast(behaviour).risk

    def forecast(self, behaviour: Floats, doubt: Floats | float = 0.0) -> Forecast:
        """Predict each row's outcome. `doubt` adds an error in marks for what is not known."""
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
