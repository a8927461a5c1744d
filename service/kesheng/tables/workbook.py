"""Workbooks of every kind to their sheets."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from kesheng.errors import BadInput
from kesheng.tables import xlsx
from kesheng.tables.extent import check_extent
from kesheng.tables.formats import XLS_SIGNATURE, ZIP_SIGNATURE
from kesheng.tables.limits import check_size
from kesheng.tables.sheet import Grid, Merge, Sheet, Tab, merged_rows, text_of
from kesheng.tables.table import REPEATED_CELLS, Row

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError)


@contextmanager
def open_tabs(path: Path, file: BinaryIO) -> Iterator[list[Tab]]:
    check_size(path, unpacked_bytes=file.seek(0, os.SEEK_END))
    with ExitStack() as stack:
        with _reporting_damage(path):
            tabs = _tabs(path, file, stack)
        yield tabs


def _tabs(path: Path, file: BinaryIO, stack: ExitStack) -> list[Tab]:
    """The readers of the rarer kinds are imported here, so that no other command waits for them."""
    file.seek(0)
    head = file.read(len(ZIP_SIGNATURE))
    file.seek(0)
    if head == XLS_SIGNATURE:
        from kesheng.tables.xls import xls_tabs

        return xls_tabs(path, file.read())
    if head != ZIP_SIGNATURE:
        from kesheng.tables.markup import markup_tabs

        return markup_tabs(path, file.read())
    parts = xlsx.sheet_parts(path, file)
    if not parts:
        check_extent(path, file)
    file.seek(0)
    workbook = stack.enter_context(CalamineWorkbook.from_filelike(file))

    def read(name: str) -> Sheet:
        with _reporting_damage(path):
            if not parts:
                return Sheet(_rows(path, workbook.get_sheet_by_name(name)))
            return _xlsx_sheet(path, file, workbook, name, parts[name])

    return [
        Tab(each.name, each.visible != SheetVisibleEnum.Visible, partial(read, each.name))
        for each in workbook.sheets_metadata
    ]


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise BadInput(
            "{path} cannot be read as a workbook: it is damaged, locked by a password, or another "
            "kind of Office file, such as Word's.",
            path=path,
        ) from None


def _xlsx_sheet(
    path: Path, file: BinaryIO, workbook: CalamineWorkbook, name: str, part: str
) -> Sheet:
    """Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    with zipfile.ZipFile(file) as archive:
        survey = xlsx.survey(archive, part)
        if survey.is_compact:
            rows = _rows(path, workbook.get_sheet_by_name(name))
            return Sheet(rows, survey.hidden_rows, survey.hidden_columns)
        packed, places = xlsx.pack(archive, part)
    with CalamineWorkbook.from_filelike(packed) as copy:
        sheet = copy.get_sheet_by_name(name)
    grid = Grid(path, _merges(sheet), survey.hidden_rows, survey.hidden_columns)
    values = chain.from_iterable(sheet.to_python(skip_empty_area=False))
    for (row, column), value in zip(places, values, strict=False):
        grid.put(row, column, text_of(value))
    return grid.sheet()


def _rows(path: Path, sheet: CalamineSheet) -> list[Row]:
    last_row, last_column = sheet.end or (0, 0)
    check_size(path, cells=last_row * last_column)
    text = lru_cache(REPEATED_CELLS, typed=True)(text_of)
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for cells in grid:
        cells[:] = map(text, cells)  # in place, or the sheet would be in memory once more
    rows = {number: cells for number, cells in enumerate(grid, 1) if any(cells)}
    del grid
    return merged_rows(rows, range(1, last_column + 2), _merges(sheet))


def _merges(sheet: CalamineSheet) -> list[Merge]:
    ranges = sheet.merged_cell_ranges or ()
    return [Merge(top + 1, bottom + 1, left + 1) for (top, left), (bottom, _) in ranges]
