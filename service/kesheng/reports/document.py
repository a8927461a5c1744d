"""The parts of a report. Every string is plain text: whatever renders it does the escaping."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

from kesheng.reports.charts import Chart
from kesheng.reports.numbers import WHOLE, NumberFormat
from kesheng.tables.writing import Cell

Tone = Literal["plain", "good", "warn", "bad"]
Value = str | float | None


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Note:
    """A paragraph set apart, for what the reader must not miss."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


class Figure(NamedTuple):
    label: str
    value: str
    detail: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Figures:
    """Key figures, side by side."""

    figures: Sequence[Figure]


class Column(NamedTuple):
    name: str
    shown_as: NumberFormat = WHOLE  # for its numbers; text is shown as it is

    def text(self, value: Value) -> str:
        return value if isinstance(value, str) else self.shown_as.text(value)

    def cell(self, value: Value) -> Cell:
        return value if isinstance(value, str) else self.shown_as.cell(value)


@dataclass(frozen=True)
class Listing:
    """A table: whole on a sheet of its own in a workbook, and its first rows in HTML."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    _: KW_ONLY
    shown_rows: int = 30  # with 0, only the workbook has it

    def holds_numbers(self, index: int) -> bool:
        values = (row[index] for row in self.rows[: self.shown_rows])
        return any(value is not None and not isinstance(value, str) for value in values)


Block = Text | Note | Bullets | Figures | Listing | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]
    _: KW_ONLY
    handouts: bool = False  # each section prints on a page of its own, without the title
    language: str = "zh-CN"  # of its own words. What stands for rows that are not shown is Chinese
