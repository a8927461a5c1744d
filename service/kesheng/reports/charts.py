"""What each chart shows. `cells` gives its numbers to a workbook, and the templates draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from kesheng.reports.numbers import DECIMAL, PERCENT, Axis, NumberFormat
from kesheng.tables.writing import Rows

MAX_DRAWN_POINTS = 1500


class Bar(NamedTuple):
    label: str
    value: float
    highlighted: bool = False


@dataclass(frozen=True)
class Bars:
    """Bars from zero, to the left for a negative value."""

    title: str
    bars: Sequence[Bar]
    shown_as: NumberFormat = DECIMAL
    _: KW_ONLY
    maximum: float | None = None  # the top of the scale, if it has one

    def axis(self) -> Axis:
        return Axis.over([0, self.maximum, *(bar.value for bar in self.bars)])

    def cells(self) -> Rows:
        return [(bar.label, self.shown_as.cell(bar.value)) for bar in self.bars]


@dataclass(frozen=True)
class Shares:
    """A stacked bar for each row, whose counts are drawn as shares of their sum."""

    title: str
    parts: Sequence[str]
    rows: Mapping[str, Sequence[float]]
    _: KW_ONLY
    best_first: bool = False  # colours run from green to red; otherwise they imply no order

    def shares(self, label: str) -> list[float]:
        total = sum(self.rows[label])
        return [count / total if total else 0.0 for count in self.rows[label]]

    def cells(self) -> Rows:
        rows = [(label, *map(PERCENT.cell, self.shares(label))) for label in self.rows]
        return [(None, *self.parts), *rows]


@dataclass(frozen=True)
class Lines:
    """Series over evenly spaced steps, such as terms. None leaves a gap."""

    title: str
    steps: Sequence[str]
    series: Mapping[str, Sequence[float | None]]
    shown_as: NumberFormat = DECIMAL
    _: KW_ONLY
    marked: int | None = None  # the index of a step to ring, such as an elbow
    step_name: str = ""

    def axis(self) -> Axis:
        return Axis.over(value for values in self.series.values() for value in values)

    def cells(self) -> Rows:
        rows = [(name, *map(self.shown_as.cell, values)) for name, values in self.series.items()]
        return [(self.step_name, *self.steps), *rows]


class Estimate(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    highlighted: bool = False


@dataclass(frozen=True)
class Intervals:
    """A point with its interval on each row."""

    title: str
    estimates: Sequence[Estimate]
    shown_as: NumberFormat = DECIMAL
    _: KW_ONLY
    reference: tuple[str, float] | None = None  # a named line, such as the mean or the pass mark

    def axis(self) -> Axis:
        values = [value for each in self.estimates for value in (each.low, each.value, each.high)]
        return Axis.over([*values, self.reference[1] if self.reference else None])

    def cells(self) -> Rows:
        rows = [
            (each.label, *map(self.shown_as.cell, (each.value, each.low, each.high)))
            for each in self.estimates
        ]
        return [(None, "估计", "下限", "上限"), *rows]


class Point(NamedTuple):
    x: float
    y: float
    group: str = ""
    highlighted: bool = False


@dataclass(frozen=True)
class Scatter:
    title: str
    x_name: str
    y_name: str
    points: Sequence[Point]
    _: KW_ONLY
    x_shown_as: NumberFormat = DECIMAL
    y_shown_as: NumberFormat = DECIMAL
    diagonal: bool = False  # one scale for both axes, and the line where they agree

    def axes(self) -> tuple[Axis, Axis]:
        xs, ys = [each.x for each in self.points], [each.y for each in self.points]
        if self.diagonal:
            xs = ys = xs + ys
        return Axis.over(xs), Axis.over(ys)

    def groups(self) -> list[str]:
        return sorted({point.group for point in self.points})

    def drawn(self) -> Sequence[Point]:
        """Return an even sample, when more points would only blot each other out."""
        return self.points[:: len(self.points) // MAX_DRAWN_POINTS + 1]

    def cells(self) -> Rows:
        rows = [
            (each.group, self.x_shown_as.cell(each.x), self.y_shown_as.cell(each.y))
            for each in self.drawn()
        ]
        return [(None, self.x_name, self.y_name), *rows]


Chart = Bars | Shares | Lines | Intervals | Scatter
