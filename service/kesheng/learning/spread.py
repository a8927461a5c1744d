"""How far real marks fall from predicted ones, learned from students that a model had not seen."""

from typing import Self

import numpy as np

from kesheng.estimators.arrays import Floats
from kesheng.learning.base import Saved

COVERAGE = 0.9
_LEVELS = np.array([0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99])
_STUDENTS_TO_HALF_TRUST_SLOPE = 100


class Spread(Saved):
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
