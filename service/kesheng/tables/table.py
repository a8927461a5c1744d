"""A table of text cells, and the lookup of its columns."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kesheng.errors import BadInput, Message

# Readers keep one copy of so many recent cells: a questionnaire says 优秀 a million times.
REPEATED_CELLS = 2**16


class Row(NamedTuple):
    number: int  # from 1, as the user sees it: the sheet's row, or the line where it starts
    cells: tuple[str, ...]


class MergedCopy(str):
    """A merged cell's text in the rows below its first, for readers that must count it once."""

    __slots__ = ()


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]  # unique; a column with no heading is named by its number
    column_numbers: tuple[int, ...]  # from 1, counting the file's blank columns too
    rows: list[Row]  # each has a cell for every column
    has_header: bool
    delimiter: str | None  # None for a workbook or a list
    sheets: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()  # the rows and sheets that were left out, and why
    headings: tuple[tuple[str, ...], ...] = ()  # each column's, from the header's top row down
    titles: tuple[str, ...] = ()  # the first cell of each row above the header
    weights: tuple[str, ...] = ()  # each column's, from a row of them, as in 权重10 or 满分20分

    def index(self, column: str) -> int:
        """Find a column by its name, its number or any of its headings, in any spacing and case."""
        if column in self.columns:
            return self.columns.index(column)
        for keys in (zip(self.columns), zip(map(str, self.column_numbers)), self.headings):
            matches = [index for index, key in enumerate(keys) if fold(column) in map(fold, key)]
            if len(matches) == 1:
                return matches[0]
        columns = self.describe(range(len(self.columns)))
        raise BadInput(
            "{path} has no column {column!r}. Its columns are: {columns}.",
            path=self.path,
            column=column,
            columns=columns,
        )

    def values(self, column: str) -> list[str]:
        index = self.index(column)
        return [row.cells[index] for row in self.rows]

    def describe(self, indexes: Iterable[int]) -> str:
        """List columns for a message, each by number and by name or else its first value."""

        def label(index: int) -> str:
            if self.has_header:
                return self.columns[index]
            return next((row.cells[index][:12] for row in self.rows if row.cells[index]), "")

        return ", ".join(f"{self.column_numbers[index]} {label(index)!r}" for index in indexes)


def fold(name: str) -> str:
    """Drop the differences of spacing, case and character width."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def unique(names: Sequence[str]) -> tuple[str, ...]:
    """Number the repeats: 评价, 评价 (2)."""
    copies: Counter[str] = Counter()
    unique: dict[str, None] = {}
    for name in names:
        candidate = name
        while candidate in unique:
            copies[name] += 1
            candidate = f"{name} ({copies[name] + 1})"
        unique[candidate] = None
    return tuple(unique)
