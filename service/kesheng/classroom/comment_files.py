"""Written comments, from a text file of one a line or from a table's open questions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from kesheng.classroom.comment_columns import PERSON, USES, column_uses
from kesheng.classroom.comment_rows import (
    CommentFile,
    Grouping,
    WrittenComment,
    comments_of,
    group_name,
)
from kesheng.classroom.form_questions import (
    SAMPLE_SIZE,
    holds_questions,
    is_transposed,
    with_header,
)
from kesheng.errors import BadInput
from kesheng.tables import Format, Table, format_in, format_of, list_in, table_in
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure, is_heading, is_sentence

__all__ = ["CommentFile", "WrittenComment", "comments_in", "holds_text", "read_comments"]

_TABLE_SUFFIXES = {".csv", ".tsv", ".xls", ".xlsx"}


def holds_text(path: Path) -> bool:
    """Tell text and documents, which `read_comments` reads or refuses, from recordings."""
    return format_of(path) is not Format.UNKNOWN


def read_comments(
    path: Path,
    *,
    column: str | Sequence[str] | None = None,
    group_by: str | None = None,
    sheet: str | None = None,
    hidden_rows: bool = False,
    uses: Mapping[int, Use] | None = None,
) -> list[WrittenComment]:
    """Read a file's comments in order, each with its value in the `group_by` column."""
    with path.open("rb") as file:
        return comments_in(
            file,
            path,
            column=column,
            uses=uses,
            group_by=group_by,
            sheet=sheet,
            hidden_rows=hidden_rows,
        ).comments


def comments_in(
    file: BinaryIO,
    path: Path,
    *,
    column: str | Sequence[str] | None = None,
    uses: Mapping[str, Use] | Mapping[int, Use] | None = None,
    group_by: str | None = None,
    sheet: str | None = None,
    hidden_rows: bool = False,
) -> CommentFile:
    """Read an open file, which need not be on disk. `uses` overrules what columns seem to be."""
    table, found = comment_table(
        file,
        path,
        column=column,
        uses=uses,
        sheet=sheet,
        hidden_rows=hidden_rows,
        is_table=bool(group_by),
    )
    if not group_by:
        return comments_of(table, found, Grouping())
    names = list(map(group_name, table.values(group_by)))
    return comments_of(table, found, Grouping({table.index(group_by): Use.GROUP}, names))


def comment_table(
    file: BinaryIO,
    path: Path,
    *,
    column: str | Sequence[str] | None,
    uses: Mapping[str, Use] | Mapping[int, Use] | None,
    sheet: str | None,
    hidden_rows: bool,
    is_table: bool = False,
) -> tuple[Table, list[Use]]:
    """Read a file as a table, with each column's use. A list has one column."""
    named = [column] if column and isinstance(column, str) else column or ()
    if format_in(file) is Format.WORKBOOK or is_table:
        table = table_in(file, path, sheet=sheet, hidden_rows=hidden_rows)
    else:
        table = _read_table_or_list(file, path, is_named=bool(named))
    table = with_header(table)
    told = {_index(table, name): use for name, use in (uses or {}).items()}
    if not set(told.values()) <= set(USES):
        raise BadInput("Choose one of the options.")
    if not (named or told) and is_transposed(table):
        raise BadInput(
            "{path} seems to have a row for each question and a column for each student. Swap its "
            "rows and columns (in Excel, Paste Special, Transpose).",
            path=path,
        )
    return table, column_uses(table, sorted({_index(table, name) for name in named}), told)


def _index(table: Table, column: str | int) -> int:
    """Find a column by its name or number, or by both, as a question's choices give them."""
    if isinstance(column, int) and column in table.column_numbers:
        return table.column_numbers.index(column)
    labels = [table.describe([index]) for index in range(len(table.columns))]
    return labels.index(name) if (name := str(column)) in labels else table.index(name)


def _read_table_or_list(file: BinaryIO, path: Path, is_named: bool) -> Table:
    """Commas part a table's cells, but also the clauses of comments typed one a line."""
    named_as_table = not _TABLE_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)
    try:
        table = with_header(table_in(file, path))
    except BadInput:
        lines = list_in(file, path, quoted=False)
        first_line = lines.rows[0].cells[0] if lines.rows else ""
        if named_as_table or "\t" in first_line or _has_headings(first_line.split(",")):
            raise
        return lines
    if table.delimiter is None:
        return table if named_as_table or table.has_header else list_in(file, path, quoted=False)
    if is_named or table.delimiter == "\t" or (named_as_table and len(table.columns) == 1):
        return table
    if table.has_header and (named_as_table or _has_headings(list(table.columns))):
        return table
    if named_as_table and any(_is_field(table, index) for index in range(len(table.columns))):
        return table
    if named_as_table and holds_questions(table, 0):
        return table
    return list_in(file, path, quoted=named_as_table)


def _has_headings(cells: list[str]) -> bool:
    return sum(map(is_heading, cells)) > 1


def _is_field(table: Table, index: int) -> bool:
    """Tell whether a column holds figures, names or categories, unlike pieces of a sentence."""
    cells = [row.cells[index] for row in table.rows[:SAMPLE_SIZE]]
    counts = Counter(cell for cell in cells if cell and not is_sentence(cell))
    has_names = any(map(PERSON.fullmatch, counts))
    fields = sum(
        count
        for cell, count in counts.items()
        if count > 1 or is_figure(cell) or (has_names and len(cell) <= 4)
    )
    return fields > len(cells) * 0.6
