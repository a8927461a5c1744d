"""Find the table among a sheet's titles, headings, totals and blank columns."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import compress, count
from pathlib import Path

from kesheng.errors import Message
from kesheng.tables.cells import is_figure, is_placeholder
from kesheng.tables.header import (
    Header,
    filled,
    first_cell,
    headings_of,
    is_title,
    names_of,
    split_header,
    stacks_of,
)
from kesheng.tables.limits import check_spread
from kesheng.tables.notes import spans
from kesheng.tables.overflow import rejoin_cut_text
from kesheng.tables.sheet import Sheet
from kesheng.tables.summaries import summary_rows
from kesheng.tables.table import Row, Table, unique
from kesheng.tables.weight_rows import weight_rows

_FOOTNOTE = re.compile(
    r"(?i)(?:注|备注|说明|[制填]表人?|审核人?|(?:导出|打印|制表)(?:时间|日期|人)|数据来源|source|note)\s*[:：]"
)
_COUNT = re.compile(r"(?:以上)?[共合总]计?[:：]?\s*\d+\s*[条人份行]\w{0,2}。?")
_SERIALS_CHECKED = 20


def lay_out(
    path: Path, sheet: Sheet, delimiter: str | None = None, *, hidden_rows: bool = False
) -> Table:
    """Make a table of a sheet that is not blank, with a note of all that is left out."""
    rows, used = _without_blank_columns(path, sheet.rows)
    header = split_header(rows)
    if header.tiers and delimiter:
        start = len(rows) - len(header.body)
        width = max(len(row.cells) for row in sheet.rows[len(header.titles) : start])
        if joined := rejoin_cut_text(path, sheet.rows[start:], width, delimiter):
            rows, used = _without_blank_columns(path, sheet.rows[:start] + joined)
            header = Header(
                rows[: len(header.titles)], rows[len(header.titles) : start], rows[start:]
            )
    stacks = stacks_of(header)
    weights = [weight_rows(stack) for stack in stacks]
    found = [_students(*each, sheet, hidden_rows) for each in zip(stacks, weights, strict=True)]
    body = [row for students, _ in found for row in students]
    notes = list({str(note): note for _, own in found for note in own}.values())
    if len(stacks) > 1:
        header, used = stacks[0], used[: len(used) // len(stacks)]
        notes.append(Message.of("Lists side by side were read as one: {count}.", count=len(stacks)))

    headings = headings_of(header.tiers) or [()] * len(used)
    kept = [
        index
        for index in range(len(used))
        if any(row.cells[index] for row in header.tiers) or any(row.cells[index] for row in body)
    ]
    numbers = [
        sheet.column_numbers[used[index]] if sheet.column_numbers else used[index] + 1
        for index in kept
    ]
    headings = [headings[index] for index in kept]
    names = names_of(headings)
    if hidden := [each for each in numbers if any(each in span for span in sheet.hidden_columns)]:
        notes.append(
            Message.of(
                "Hidden columns were read like the others: {columns}.", columns=spans(hidden)
            )
        )
    return Table(
        path,
        columns=unique([name or str(number) for name, number in zip(names, numbers, strict=True)]),
        column_numbers=tuple(numbers),
        rows=body if len(kept) == len(used) else _columns(body, kept),
        has_header=bool(header.tiers),
        delimiter=delimiter,
        notes=tuple(notes),
        headings=tuple(headings),
        titles=tuple(map(first_cell, header.titles)),
        weights=tuple(" ".join(row[at] for row in weights[0].values()).strip() for at in kept),
    )


def _without_blank_columns(path: Path, rows: list[Row]) -> tuple[list[Row], list[int]]:
    """Give every row a cell for each column that holds anything, and list those columns."""
    widths = {len(row.cells) for row in rows}
    widest = max(widths)
    found: set[int] = set()
    for row in rows:
        found.update(compress(count(), row.cells))
        if len(found) == widest:
            break
    used = sorted(found)
    check_spread(path, rows=len(rows), columns=len(used), cells=sum(map(filled, rows)))
    return rows if widths == {len(used)} else _columns(rows, used), used


def _columns(rows: list[Row], indexes: list[int]) -> list[Row]:
    return [
        Row(number, tuple([cells[index] if index < len(cells) else "" for index in indexes]))
        for number, cells in rows
    ]


def _students(
    header: Header, weights: Collection[int], sheet: Sheet, hidden_rows: bool
) -> tuple[list[Row], list[Message]]:
    """Return the rows that stand for someone, and a note of each other kind."""
    body, notes = header.body, list(sheet.notes)

    def leave_out(numbers: set[int], note: Callable[[str], Message]) -> None:
        nonlocal body
        if numbers:
            body = [row for row in body if row.number not in numbers]
            notes.append(note(spans(numbers)))

    if header.titles:
        titles = spans(row.number for row in header.titles)
        notes.append(Message.of("Rows left out as titles: {rows}.", rows=titles))
    if len(header.tiers) > 1:
        tiers = spans(row.number for row in header.tiers)
        notes.append(Message.of("Rows read together as the header: {rows}.", rows=tiers))
    # Printed pages, and files joined end to end, repeat their header.
    top = {row.cells for row in header.titles + header.tiers}
    starts = {cells[0] for cells in top}
    repeats = {at for at, (_, cells) in enumerate(body) if cells[0] in starts and cells in top}
    # Each page may have a title of its own, with a cell wherever the first page's has one.
    for title in reversed(header.titles):
        repeats |= {at - 1 for at in repeats if at and _is_like(body[at - 1], title)}
    leave_out(
        {body[at].number for at in repeats},
        lambda rows: Message.of("Rows left out as repeats of the header: {rows}.", rows=rows),
    )
    leave_out(
        set(_footnotes(body, is_list=all(filled(row) == 1 for row in header.tiers or body))),
        lambda rows: Message.of("Rows left out as closing notes: {rows}.", rows=rows),
    )
    leave_out(
        summary_rows(body, sheet.hidden_rows) | {*weights} - {row.number for row in header.titles},
        lambda rows: Message.of(
            "Rows left out as averages, totals, full marks or the like: {rows}.", rows=rows
        ),
    )
    leave_out(
        {body[0].number} if header.tiers and _opens_with_a_guide(body) else set(),
        lambda rows: Message.of("Rows left out as a guide to the columns: {rows}.", rows=rows),
    )
    if hidden := sheet.hidden_rows and {row.number for row in body} & sheet.hidden_rows:
        count, visible, rows = len(hidden), len(body) - len(hidden), spans(hidden)
        # When every row is folded away under its subtotal, nobody was filtering.
        if hidden_rows or not visible:
            note = Message.of(
                "Hidden rows: {count} ({rows}). They were read with the {visible} visible.",
                count=count,
                rows=rows,
                visible=visible,
            )
        else:
            body = [row for row in body if row.number not in hidden]
            note = Message.of(
                "Hidden rows: {count} ({rows}). Only the {visible} visible were read.",
                count=count,
                rows=rows,
                visible=visible,
            )
        notes.append(note)
    return body, notes


def _opens_with_a_guide(body: list[Row]) -> bool:
    """A translation, a hint or an example has a word where the rows below it count from 1."""
    first, *serials = [row.cells[0] for row in body[:_SERIALS_CHECKED]] or [""]
    counts = len(serials) > 2 and serials == [str(n + 1) for n in range(len(serials))]
    return counts and not (is_figure(first) or is_placeholder(first))


def _is_like(row: Row, title: Row) -> bool:
    return is_title(row) and list(map(bool, row.cells)) == list(map(bool, title.cells))


def _footnotes(body: list[Row], *, is_list: bool) -> Iterator[int]:
    """In a list of comments, one may well open with 备注：."""
    for number, cells in reversed(body):
        is_note = _COUNT.fullmatch(cells[0]) or (not is_list and _FOOTNOTE.match(cells[0]))
        if not is_note or any(map(is_figure, cells)):
            return
        yield number
