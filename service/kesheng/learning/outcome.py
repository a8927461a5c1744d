"""What a model predicts: a mark, a grade or a category, and which of them are bad."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import ModelPart
from kesheng.learning.grade_words import PASS_MARK


class Level(ModelPart):
    name: str
    is_bad: bool
    mark: float = 0.0  # of a grade


class Outcome(ModelPart):
    """Grades are learned as marks, so that a rare grade borrows from its neighbours."""

    name: str
    kind: Literal["mark", "grade", "category"]
    levels: Sequence[Level] = ()  # grades are from worst to best
    pass_mark: float = PASS_MARK
    floor: float | None = None
    ceiling: float | None = None
    digits: int = 1

    def is_bad(self, values: Floats) -> Mask:
        if self.kind == "category":
            return np.isin(values, np.flatnonzero([level.is_bad for level in self.levels]))
        return values < self.pass_mark

    def grade_edges(self) -> Floats:
        marks = np.array([level.mark for level in self.levels])
        return np.asarray((marks[1:] + marks[:-1]) / 2)

    def shown(self, value: float) -> float | str:
        """Return a predicted value, as the file would have it."""
        if self.kind == "mark":
            return round(float(value), self.digits)
        index = np.searchsorted(self.grade_edges(), value) if self.kind == "grade" else value
        return self.levels[int(index)].name
