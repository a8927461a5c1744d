"""Tables for Excel. Text stays text: no cell can become a formula, a link or a number."""

import csv
import io
from collections.abc import Mapping, Sequence
from datetime import date

import xlsxwriter

Cell = str | float | date | None
Rows = Sequence[Sequence[Cell]]  # the first is the header

MAX_COLUMN_PIXELS = 520
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Percent(float):
    """A share from 0 to 1, which a workbook shows as a percentage."""

    __slots__ = ()


def workbook_bytes(sheets: Mapping[str, Rows]) -> bytes:
    """Write each sheet's rows, header first, as the bytes of an .xlsx file."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        bold = book.add_format({"bold": True})
        percent = book.add_format({"num_format": "0.0%"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    # `write` would take "{=1+1}" for a formula, whatever its options.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    style = percent if isinstance(cell, Percent) else None if number else bold
                    write(number, column, cell, style)
            sheet.freeze_panes(1, 0)
            sheet.autofit(MAX_COLUMN_PIXELS)
    return file.getvalue()


def csv_bytes(rows: Rows) -> bytes:
    text = io.StringIO()
    # Quoted, because an Excel that splits at semicolons would start a new cell inside a comment.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_defused, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles Chinese


def _defused(cell: Cell) -> Cell:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
