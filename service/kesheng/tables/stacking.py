"""Sheets with the same columns, such as one for each class, set one under another."""

from kesheng.errors import Message
from kesheng.tables.cells import is_figure
from kesheng.tables.limits import check_spread
from kesheng.tables.notes import on_sheets
from kesheng.tables.table import Row, Table, fold, unique

SHEET_COLUMN = "工作表"


def are_alike(one: Table, other: Table) -> bool:
    """A class may have a column or two of its own, if headings tell which they are."""
    ours, theirs = set(map(fold, one.columns)), set(map(fold, other.columns))
    if not (one.has_header and other.has_header):
        return ours == theirs
    return 3 * len(ours & theirs) >= 2 * max(len(ours), len(theirs))


def stack(sheets: dict[str, Table]) -> Table:
    """Match columns by heading, and add one that names each row's sheet."""
    first = next(iter(sheets.values()))
    columns: dict[str, tuple[str, tuple[str, ...]]] = {}
    for table in sheets.values():
        for key, name, headings in zip(_keys(table), table.columns, table.headings, strict=True):
            columns.setdefault(key, (name, headings))
    weights = {
        key: weight
        for table in reversed(sheets.values())
        for key, weight in zip(_keys(table), table.weights, strict=False)
        if weight
    }
    check_spread(
        first.path,
        rows=sum(len(table.rows) for table in sheets.values()),
        columns=len(columns),
        cells=sum(len(table.rows) * len(table.columns) for table in sheets.values()),
    )
    rows: list[Row] = []
    for name, table in sheets.items():
        own = {key: index for index, key in enumerate(_keys(table))}
        places = [own.get(key) for key in columns]
        label = f"{SHEET_COLUMN} {name}" if is_figure(name) else name  # or it would be a rating
        above = rows[-1].number if rows else 0
        rows += (
            Row(above + number, (*("" if at is None else cells[at] for at in places), label))
            for number, cells in table.rows
        )
    added = range(1, len(columns) - len(first.columns) + 2)
    note = Message.of(
        "The sheets were read as one table. Row numbers run on from each to the next."
    )
    return Table(
        first.path,
        columns=unique([*(name for name, _ in columns.values()), SHEET_COLUMN]),
        column_numbers=(*first.column_numbers, *(first.column_numbers[-1] + n for n in added)),
        rows=rows,
        has_header=first.has_header,
        delimiter=None,
        sheets=tuple(sheets),
        notes=(note, *on_sheets({name: table.notes for name, table in sheets.items()})),
        headings=(*(headings for _, headings in columns.values()), (SHEET_COLUMN,)),
        titles=tuple(it for it in first.titles if all(it in t.titles for t in sheets.values())),
        weights=(*(weights.get(key, "") for key in columns), ""),
    )


def _keys(table: Table) -> tuple[str, ...]:
    return unique([fold(name) for name in table.columns])
