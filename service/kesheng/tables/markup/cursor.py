"""The place of each cell in markup, which gives only their order and their spans."""

import re
from dataclasses import dataclass, field

from kesheng.tables.limits import check_spread
from kesheng.tables.sheet import Grid, Merge

Attributes = dict[str, str]


def count_in(attributes: Attributes, name: str, default: int) -> int:
    found = re.match(r"\s*(\d{1,9})", attributes[name]) if name in attributes else None
    return int(found[1]) if found else default


@dataclass
class Cursor:
    """It places cells one after another, passing over those merged down from the rows above."""

    grid: Grid
    name: str = ""
    is_hidden: bool = False
    row: int = 0
    column: int = 0  # the last that is taken
    declared_columns: int = 0
    cells: int = 0
    text: list[str] | None = None  # of the open cell
    _start: int = 0
    _merged: dict[int, tuple[int, int]] = field(default_factory=dict)  # last row and last column

    def declare_columns(self, first: int, count: int, is_hidden: bool) -> None:
        self.declared_columns = first + count - 1
        if is_hidden:
            self.grid.hidden_columns.append(range(first, first + count))

    def open_row(self, number: int, is_hidden: bool) -> None:
        self.row, self.column = number, 0
        self._merged = {left: end for left, end in self._merged.items() if end[0] >= number}
        check_spread(self.grid.path, rows=0, columns=len(self._merged), cells=0)
        if is_hidden:
            self.grid.hidden_rows.add(number)

    def open_cell(self, width: int, height: int, column: int = 0) -> None:
        self._start = column or self.column + 1
        while not column and self._start in self._merged:
            self._start = self._merged[self._start][1] + 1
        self.column, self.text = self._start + width - 1, []
        if height > 1:
            self._merged[self._start] = self.row + height - 1, self.column
            self.grid.merges.append(Merge(self.row, self.row + height - 1, self._start))

    def close_cell(self, text: str) -> None:
        self.grid.put(self.row, self._start, text)
        self.cells += bool(text)
        self.text = None
