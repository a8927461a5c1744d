"""From a path to a table."""

from pathlib import Path
from typing import BinaryIO

from kesheng.errors import BadInput, Message
from kesheng.tables.choosing import table_among
from kesheng.tables.delimited import parse_rows, read_lines, split_cells
from kesheng.tables.formats import Format, format_in
from kesheng.tables.layout import lay_out
from kesheng.tables.sheet import Sheet
from kesheng.tables.table import Row, Table
from kesheng.tables.workbook import open_tabs

_NOT_TEXT = {
    Format.WORKBOOK: Message.of("a workbook"),
    Format.WORD: Message.of("a Word document"),
    Format.SLIDES: Message.of("a PowerPoint presentation"),
    Format.PDF: Message.of("a PDF document"),
    Format.IMAGE: Message.of("an image"),
    Format.MARKUP: Message.of("a web page or XML with no table"),
    Format.UNKNOWN: Message.of("neither text nor a workbook"),
}


def read_table(path: Path, *, sheet: str | None = None, hidden_rows: bool = False) -> Table:
    """Read delimited text, gzipped or not, or the sheet of a workbook that holds its data.

    Sheets that tell different things of the same students are joined, unless `sheet` names one.
    If it is "all", sheets with the same columns are set one under another.
    Rows hidden by a filter or by hand are left out, unless `hidden_rows` is true (the commands'
    `--hidden-rows`). Either way `Table.notes` counts them, beside all else that was left out.
    """
    with path.open("rb") as file:
        return table_in(file, path, sheet=sheet, hidden_rows=hidden_rows)


def table_in(
    file: BinaryIO, path: Path, *, sheet: str | None = None, hidden_rows: bool = False
) -> Table:
    """Read an open file, which need not be on disk, as `read_table` does. Errors call it `path`."""
    if format_in(file) is Format.WORKBOOK:
        with open_tabs(path, file) as tabs:
            return table_among(path, tabs, sheet, hidden_rows=hidden_rows)
    return _text_table(path, *split_cells(path, _lines(path, file)))


def read_list(path: Path, *, quoted: bool) -> Table:
    """Read text as one column, commas and all. With `quoted`, CSV's quoting rules apply."""
    with path.open("rb") as file:
        return list_in(file, path, quoted=quoted)


def list_in(file: BinaryIO, path: Path, *, quoted: bool) -> Table:
    """Read an open file, which need not be on disk, as `read_list` does."""
    lines = _lines(path, file)
    if quoted:
        return _text_table(path, parse_rows(path, lines, None))
    # Word and macOS have line breaks of their own.
    parts = [
        (index, part.strip()) for index, line in enumerate(lines) for part in line.splitlines()
    ]
    return _text_table(path, [Row(index + 1, (part,)) for index, part in parts if part])


def _lines(path: Path, file: BinaryIO) -> list[str]:
    file_format = format_in(file)
    if file_format is Format.ARCHIVE:
        raise BadInput("{path} is an archive. Unpack it first.", path=path)
    if file_format in _NOT_TEXT:
        raise BadInput(
            "{path} is {kind}. Save its content as .xlsx, .csv or .txt.",
            path=path,
            kind=_NOT_TEXT[file_format],
        )
    return read_lines(path, file, compressed=file_format is Format.GZIP)


def _text_table(path: Path, rows: list[Row], delimiter: str | None = None) -> Table:
    if not rows:
        raise BadInput("{path} is empty.", path=path)
    return lay_out(path, Sheet(rows), delimiter)
