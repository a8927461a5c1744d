"""The binary workbooks of Excel 97 to 2003.

Calamine would allocate each sheet's rectangle on opening one, and does not tell what is hidden.
"""

import io
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import xlrd

from kesheng.tables.sheet import Grid, Merge, Tab, text_of
from kesheng.tables.table import REPEATED_CELLS


def xls_tabs(path: Path, saved: bytes) -> list[Tab]:
    """Raises `ValueError` if the file is damaged."""
    try:
        book = xlrd.open_workbook(
            file_contents=saved,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
            ignore_workbook_corruption=True,  # as Excel does
        )
        return [_tab(path, book, index) for index in range(book.nsheets)]
    except MemoryError:
        raise
    except Exception as error:  # xlrd fails wherever the damage leads it
        raise ValueError from error


def _tab(path: Path, book: xlrd.Book, index: int) -> Tab:
    sheet = book.sheet_by_index(index)
    book.unload_sheet(index)
    grid = Grid(
        path,
        [Merge(top + 1, bottom, left + 1) for top, bottom, left, _ in sheet.merged_cells],
        {index + 1 for index, row in sheet.rowinfo_map.items() if row.hidden},
        [range(index + 1, index + 2) for index, it in sheet.colinfo_map.items() if it.hidden],
    )
    text = lru_cache(REPEATED_CELLS)(partial(_text, book.datemode))
    for row in range(sheet.nrows):
        for column, cell in enumerate(map(text, sheet.row_types(row), sheet.row_values(row)), 1):
            grid.put(row + 1, column, cell)
    return Tab(sheet.name, bool(sheet.visibility), grid.sheet)


def _text(datemode: int, kind: int, value: float | str) -> str:
    if kind == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            moment = xlrd.xldate_as_datetime(value, datemode)
            if float(value) < 2:  # a time of day, or a duration
                return text_of(moment - xlrd.xldate_as_datetime(0, datemode))
            return text_of(moment)
    if kind == xlrd.XL_CELL_ERROR:
        return ""
    return text_of(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value)
