"""Rows that give each column's weight or full marks, next to the header or under the last row."""

import math
import re
from collections.abc import Iterator

from kesheng.tables.cells import is_placeholder
from kesheng.tables.header import Header
from kesheng.tables.table import MergedCopy, Row, fold

_WEIGHTS = re.compile(
    r".{0,4}(?:权重|权值|权数)(?:系数)?(?:\(.{0,4}\))?:?|weight(?:s|ing)?(?:\(%\))?:?"
)
_MARKS = re.compile(r"(?:满分值?|分值|标准分|(?:full|max)(?:marks?|points|score))(?:\(.{0,4}\))?:?")
_SHARES = re.compile(r"(?:所占)?(?:占比|比重|比例|系数)(?:\(.{0,4}\))?:?")  # or a statistic
_FIGURE = re.compile(r"[(\[【]?(?:权重:?)?(\d{1,3}(?:\.\d{1,20})?)(%|分)?[)\]】]?")
_NEAR_ROWS = 10


def weight_rows(header: Header) -> dict[int, tuple[str, ...]]:
    """By each such row's number, word its cells as a heading would: 权重10, 满分20分 or nothing."""
    body = header.body if header.tiers else []
    found = {}
    for row in (*header.titles, *body[:2], *body[-_NEAR_ROWS:]):
        if wording := _wording(row, body):
            found[row.number] = tuple(wording.format(it) if it else "" for it in _figures(row))
    return found


def wording_of(label: str) -> str | None:
    """Return how a heading would word a figure that has this label, if it is a weight's."""
    if _MARKS.fullmatch(fold(label)):
        return "满分{}分"
    return "权重{}" if _WEIGHTS.fullmatch(fold(label)) else None


def _wording(row: Row, body: list[Row]) -> str | None:
    values = [float(each) for each in _figures(row) if each]
    words = [
        fold(cell)
        for cell in row.cells
        if not (
            is_placeholder(cell) or isinstance(cell, MergedCopy) or _FIGURE.fullmatch(fold(cell))
        )
    ]
    if len(values) < 2 or len(set(words)) > 1:
        return None
    # A column of totals may hold the whole once more.
    is_whole = any(math.isclose(sum(values), whole, rel_tol=0.005) for whole in (1, 2, 100, 200))
    if words:
        return "权重{}" if is_whole and _SHARES.fullmatch(words[0]) else wording_of(words[0])
    if not (is_whole and body[2:] and row is body[0]):
        return None
    below = body[1 : 1 + _NEAR_ROWS]
    if len([*_shares(row)]) == len(values) and not any(any(_shares(each)) for each in below):
        return "权重{}"
    is_nobody = not row.cells[0] or isinstance(row.cells[0], MergedCopy)
    is_set_apart = is_nobody and all(each.cells[0] for each in below)
    return "满分{}分" if is_set_apart and sum(values) in (100, 200) else None


def _figures(row: Row) -> list[str]:
    return [found[1] if (found := _FIGURE.fullmatch(fold(cell))) else "" for cell in row.cells]


def _shares(row: Row) -> Iterator[str]:
    for cell in row.cells:
        if (found := _FIGURE.fullmatch(fold(cell))) and (
            found[2] == "%" or 0 < float(found[1]) < 1
        ):
            yield cell
