"""A sheet as its file holds it, before a table is found in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kesheng.errors import Message
from kesheng.tables.limits import check_spread
from kesheng.tables.table import MergedCopy, Row


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]  # those that hold anything
    hidden_rows: Set[int] = frozenset()  # by number, from 1
    hidden_columns: Sequence[range] = ()  # likewise
    column_numbers: Sequence[int] | None = None  # given when the rows omit the blank columns
    notes: Sequence[Message] = ()


class Tab(NamedTuple):
    """A sheet that has yet to be read."""

    name: str
    is_hidden: bool
    read: Callable[[], Sheet]


class Merge(NamedTuple):
    top: int
    bottom: int
    column: int  # its first


@dataclass
class Grid:
    """It gathers a sheet's cells, and spends nothing on the blanks. Numbers are from 1."""

    path: Path
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    _rows: dict[int, dict[int, str]] = field(default_factory=dict)

    def put(self, row: int, column: int, text: str) -> None:
        if text:
            self._rows.setdefault(row, {})[column] = text

    def extend(self, other: "Grid", rows_above: int) -> None:
        self._rows |= {number + rows_above: cells for number, cells in other._rows.items()}
        self.hidden_rows |= {number + rows_above for number in other.hidden_rows}
        self.merges += (Merge(a + rows_above, b + rows_above, left) for a, b, left in other.merges)

    def sheet(self) -> Sheet:
        columns = sorted(set[int]().union(*self._rows.values()))
        cells = sum(map(len, self._rows.values()))
        check_spread(self.path, rows=len(self._rows), columns=len(columns), cells=cells)
        rows = {
            number: [found.get(column, "") for column in columns]
            for number, found in sorted(self._rows.items())
        }
        return Sheet(
            merged_rows(rows, columns, self.merges), self.hidden_rows, self.hidden_columns, columns
        )


def merged_rows(
    rows: dict[int, list[str]], columns: Sequence[int], merges: Iterable[Merge]
) -> list[Row]:
    """Fill each merged cell down, through the rows that hold anything. The rows are in order."""
    numbers = list(rows)
    for top, bottom, column in merges:
        index = bisect_left(columns, column)
        if top in rows and column in columns[index : index + 1] and rows[top][index]:
            copy = MergedCopy(rows[top][index])
            for place in range(bisect_right(numbers, top), bisect_right(numbers, bottom)):
                if isinstance(rows[numbers[place]][index], MergedCopy):
                    break  # merges that overlap would take quadratic time
                rows[numbers[place]][index] = copy
    # Each list is freed as it goes, or the sheet would be in memory twice.
    return [Row(number, tuple(rows.pop(number))) for number in numbers]


def text_of(value: object) -> str:
    """Write a cell's value as Excel shows it."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel shows 15 significant digits, which hides the noise in 0.1 + 0.2.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00")
