"""A sheet as its file holds it, before a table is found in it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from kesheng.tables.table import Row


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]  # those that hold anything
    hidden_rows: Set[int] = frozenset()  # by number, from 1
    hidden_columns: Sequence[range] = ()  # likewise
    column_numbers: Sequence[int] | None = None  # given when the rows omit the blank columns
