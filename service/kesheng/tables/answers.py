"""A questionnaire's closed answers: one item to predict, and the items to predict it from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kesheng.errors import BadInput
from kesheng.tables.cells import category_in, is_placeholder
from kesheng.tables.table import Table, fold

MAX_OPTIONS = 20
_NUMBERED = re.compile(r"(\D{0,8})\d+")


class Answers(NamedTuple):
    items: list[str]
    rows: list[tuple[str, ...]]  # a skipped answer is ""
    targets: list[str]


def read_answers(table: Table, target: str, items: Sequence[str] = ()) -> Answers:
    """Read the rows that answer `target`. Items default to the columns numbered as it is."""
    target_index = table.index(target)
    rows = [row.cells for row in table.rows if _option(row.cells[target_index])]

    def answers(index: int) -> list[str]:
        cells = [row[index] for row in rows]
        option_of = {cell: _option(cell) for cell in set(cells)}
        return [option_of[cell] for cell in cells]

    targets = answers(target_index)
    if not 2 <= len(set(targets)) <= MAX_OPTIONS:
        raise BadInput(
            "{path}: {target!r} has {count} different answers, and a rating has 2 to {limit}.",
            path=table.path,
            target=target,
            count=len(set(targets)),
            limit=MAX_OPTIONS,
        )
    indexes = list(map(table.index, items)) or _numbered_alike(table, target_index)
    if target_index in indexes:
        raise BadInput(
            "{target!r} cannot be predicted from itself: take it out of --items.", target=target
        )
    columns = {table.columns[index]: answers(index) for index in indexes}
    if not items:
        columns = {name: each for name, each in columns.items() if len(set(each)) <= MAX_OPTIONS}
    if not columns:
        raise BadInput(
            "{path} has no other column of ratings. Name some with --items.", path=table.path
        )
    return Answers(list(columns), list(zip(*columns.values(), strict=True)), targets)


def _numbered_alike(table: Table, target_index: int) -> list[int]:
    """List the other Qs for Q10, or every other column if there are none."""
    prefixes = [(found := _NUMBERED.match(fold(name))) and found[1] for name in table.columns]
    others = [index for index in range(len(prefixes)) if index != target_index]
    return [index for index in others if prefixes[index] == prefixes[target_index]] or others


def _option(cell: str) -> str:
    """Give each answer one spelling."""
    return "" if is_placeholder(cell) else category_in(cell)
