"""How a number is shown, and where it falls on an axis."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

from kesheng.tables.writing import Cell, Percent


class NumberFormat(NamedTuple):
    digits: int = 2
    is_percent: bool = False  # 0.6 is shown as 60%

    def text(self, value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return "—"
        return f"{value:z.{self.digits}{'%' if self.is_percent else 'f'}}"

    def cell(self, value: float | None) -> Cell:
        if value is None or not math.isfinite(value):
            return None
        if self.is_percent:
            return Percent(round(value, max(self.digits, 1) + 2))
        return round(float(value), self.digits)


DECIMAL = NumberFormat()
WHOLE = NumberFormat(0)
PERCENT = NumberFormat(1, is_percent=True)
_MAX_STEPS = 5


class Axis(NamedTuple):
    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Iterable[float | None]) -> Self:
        """Return the shortest axis with round ticks that holds every value."""
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-9):
            high = low + max(abs(low), 1) / 2
        least_step = (high - low) / _MAX_STEPS
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * each for each in (1, 2, 5, 10, 20) if power * each >= least_step)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls(first * step, last * step, step)

    def percent(self, value: float) -> float:
        """Return how far along the axis a value lies."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self, shown_as: NumberFormat) -> list[tuple[float, str]]:
        """Return each tick's place and label, with no more digits than tell them apart."""
        step = self.step * (100 if shown_as.is_percent else 1)
        label = shown_as._replace(digits=max(0, -math.floor(math.log10(step) + 1e-9))).text
        count = round((self.high - self.low) / self.step) + 1
        values = [self.low + index * self.step for index in range(count)]
        if self.step >= 10_000:
            return [(self.percent(value), f"{value / 10_000:z.0f}万") for value in values]
        return [(self.percent(value), label(value)) for value in values]
