"""Find the table among a sheet's titles, headings, totals and blank columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from kesheng.errors import BadInput
from kesheng.tables.cells import is_figure, is_heading, is_sentence
from kesheng.tables.limits import check_size
from kesheng.tables.rating_words import word_in
from kesheng.tables.table import Row, Table

_MAX_TITLE_ROWS = 12
_SAMPLE_ROWS = 100
_MAX_CHOICES = 12
_TITLE = re.compile(
    r"^#|(?:表|汇总|统计|问卷|报告|记录|导出|结果|评价|评教|反馈)(?:[(（].*[)）])?$|\d{4}.*学[年期]"
    r"|^.{2,6}[:：]|(?i:\b(?:report|export(?:ed)?|generated|survey)\b)"
)
_TOTAL = re.compile(r"(?i)(?:[合总小共]\s*计|总?平均[分值数]?|均值|(?:grand |sub)?totals?)[:：]?")
_UNIT = re.compile(r"[-—%分秒次人]?|分钟|小时")
_FOOTNOTE = re.compile(
    r"(?i)(?:注|备注|说明|[制填]表人?|审核人?|(?:导出|打印|制表)(?:时间|日期|人)|数据来源|source|note)\s*[:：]"
    r"|[共合总]计?[:：]?\s*\d+\s*[条人份行]\w{0,2}$"
)


def lay_out(path: Path, rows: list[Row], delimiter: str | None = None) -> Table:
    """Make a table of rows that are not blank."""
    check_size(path, cells=len(rows) * max(len(row.cells) for row in rows))
    is_list = all(_filled(row) == 1 for row in rows)
    headings, body = _split_list(rows) if is_list else _split_table(rows)
    # Files joined end to end repeat their header.
    body = [row for row in body if row.cells != headings and not _is_total(row)]
    while body and not is_list and _is_footnote(body[-1]):
        body.pop()
    if headings and body and not is_list and _is_units(body[0]):
        del body[0]
    if headings and delimiter:
        body = _rejoin_last_cells(path, body, len(headings), delimiter)

    width = max([len(headings), *(len(row.cells) for row in body)])
    names = _pad(headings, width)
    body = [
        row if len(row.cells) == width else Row(row.number, _pad(row.cells, width)) for row in body
    ]
    kept = [
        index for index in range(width) if names[index] or any(row.cells[index] for row in body)
    ]
    if len(kept) < width:
        body = [Row(number, tuple(cells[index] for index in kept)) for number, cells in body]
    return Table(
        path,
        columns=_unique([" ".join(names[index].split()) or str(index + 1) for index in kept]),
        column_numbers=tuple(index + 1 for index in kept),
        rows=body,
        has_header=bool(headings),
        delimiter=delimiter,
    )


def _split_list(rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """With no other column to compare, only its words can mark a row as the header."""
    header = None
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if is_heading(_first_cell(row)):
            header = index
        if not _is_title(row):
            break
    return ((), rows) if header is None else (rows[header].cells, rows[header + 1 :])


def _split_table(rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """Return the headings, if there are any, and the rows of data."""
    scores = [_header_score(rows, index) for index in range(min(len(rows), _MAX_TITLE_ROWS))]
    first = next((index for index, row in enumerate(rows) if _filled(row) > 1), 0)
    # To pass over a row that could be data takes two headings' worth of evidence.
    candidates = [
        index for index, score in enumerate(scores) if score > (2 if index > first else 0)
    ]
    if not candidates:
        start = next(
            index for index, row in enumerate(rows) if index == first or not _is_title(row)
        )
        return (), rows[start:]
    best = max(candidates, key=scores.__getitem__)
    for upper, lower in ((best, best + 1), (best - 1, best)):
        if 0 <= upper < lower < len(scores) and min(scores[upper], scores[lower]) > 0:
            tiers = list(zip_longest(rows[upper].cells, rows[lower].cells, fillvalue=""))
            # Merged headings leave gaps in both rows of a two-row header.
            if any(top and not low for top, low in tiers) and any(
                low and not top for top, low in tiers
            ):
                return tuple(low or top for top, low in tiers), rows[lower + 1 :]
    return rows[best].cells, rows[best + 1 :]


def _header_score(rows: list[Row], index: int) -> int:
    """Score a row above 0 if its cells name those below, and below 0 if they are like them."""
    cells = rows[index].cells
    if _filled(rows[index]) < 2:
        return 0
    below = [row.cells for row in rows[index + 1 : index + 1 + _SAMPLE_ROWS] if row.cells != cells]
    numbers = [cell for cell in cells if cell.isdecimal()]
    numbers_items = len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]
    return sum(
        _heading_score(cell, [row[column] for row in below if column < len(row) and row[column]])
        for column, cell in enumerate(cells)
        if cell and not (numbers_items and cell in numbers)
    )


def _heading_score(cell: str, below: list[str]) -> int:
    if cell in below or is_figure(cell):
        return -1
    if is_heading(cell):
        return 2
    times = Counter(below)
    if len(below) > 2 and sum(times[each] for each in times if word_in(each)) >= 0.8 * len(below):
        return -1 if word_in(cell) else 1
    if below and (
        sum(map(is_figure, below)) > len(below) / 2
        or min(times.values()) > 2  # a few categories, and it is none of them
    ):
        return 1
    if is_sentence(cell):
        # Above a few answers that recur, it may be an item's statement as well as a comment.
        return 0 if 0 < len(times) <= min(_MAX_CHOICES, len(below) / 3) else -2
    return int(cell.isascii() and not any(map(str.isascii, below)))


def _is_title(row: Row) -> bool:
    cell = _first_cell(row)
    return len(cell) < 100 and bool(_TITLE.search(cell)) and not is_sentence(cell)


def _is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell.strip("()（）")) for cell in row.cells)


def _is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(_first_cell(row))) and not any(map(is_sentence, row.cells))


def _is_footnote(row: Row) -> bool:
    return bool(_FOOTNOTE.match(row.cells[0])) and not any(map(is_figure, row.cells))


def _rejoin_last_cells(path: Path, body: list[Row], width: int, delimiter: str) -> list[Row]:
    """A row longer than its header has a delimiter in some unquoted text."""
    too_long = next((row for row in body if any(row.cells[width:])), None)
    if too_long is None:
        return body
    sample = [_pad(row.cells, width) for row in body[:_SAMPLE_ROWS]]
    has_prose = [any(is_sentence(cells[index]) for cells in sample) for index in range(width)]
    if not any(has_prose):
        return body
    if not has_prose[-1] or any(
        is_sentence(cell)
        for row in body
        if any(row.cells[width:])
        for cell in row.cells[: width - 1]
    ):
        raise BadInput(
            "{path}, line {line}: there are more cells than the header's {width}. Put quotation "
            'marks (") around text that holds {delimiter!r}.',
            path=path,
            line=too_long.number,
            width=width,
            delimiter=delimiter,
        )
    return [
        Row(number, (*cells[: width - 1], delimiter.join(cells[width - 1 :]).rstrip(delimiter)))
        if any(cells[width:])
        else Row(number, cells)
        for number, cells in body
    ]


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _first_cell(row: Row) -> str:
    return next(filter(None, row.cells), "")


def _pad(cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    return cells + ("",) * (width - len(cells))


def _unique(names: Sequence[str]) -> tuple[str, ...]:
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
