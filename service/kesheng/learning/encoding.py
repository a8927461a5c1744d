"""Features to a model's inputs: blanks filled, extremes held in, everything on one scale."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import ModelPart
from kesheng.learning.features import Feature

MIN_BLANKS_TO_LEARN = 5
MARGIN = 0.15  # how far past the range seen a model may reach, as a share of that range


class Encoding(ModelPart):
    """One feature's summary figures."""

    typical: float  # the median, or the commonest category
    low: float
    high: float
    mean: float
    deviation: float
    levels: int  # 0 for an amount
    knows_blanks: bool  # whether enough were seen for a blank to be an input of its own

    @classmethod
    def fit(cls, feature: Feature, values: Floats) -> Self:
        seen = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        least, tail, median, head, most = np.percentile(seen, [0, 5, 50, 95, 100])
        # One video left running all night must not set the scale for everyone.
        reach = 2 * (head - tail) or np.inf
        least, most = max(least, tail - reach), min(most, head + reach)
        margin = MARGIN * (most - least)
        low = max(least - margin, 0) if least >= 0 else least - margin
        held = seen.clip(low, most + margin)
        return cls(
            typical=np.bincount(seen.astype(int)).argmax() if feature.levels else median,
            low=low,
            high=most + margin,
            mean=held.mean(),
            deviation=held.std() or 1,
            levels=len(feature.levels),
            knows_blanks=bool(np.isnan(values).sum() >= MIN_BLANKS_TO_LEARN),
        )

    def inputs(self, values: Floats) -> list[Floats]:
        blank = np.isnan(values)
        filled = np.where(blank, self.typical, values)
        if self.levels:
            columns = [(filled == level).astype(float) for level in range(self.levels)]
        else:
            columns = [(filled.clip(self.low, self.high) - self.mean) / self.deviation]
        return [*columns, blank.astype(float)] if self.knows_blanks else columns

    def is_outside(self, values: Floats) -> Mask:
        return ((values < self.low) | (values > self.high)) & (not self.levels)


def encode(encodings: Sequence[Encoding], behaviour: Floats) -> Floats:
    pairs = zip(encodings, behaviour.T, strict=True)
    return np.column_stack([column for each, values in pairs for column in each.inputs(values)])
