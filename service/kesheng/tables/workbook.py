"""Excel workbooks to rows of cells."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from kesheng.errors import BadInput
from kesheng.tables.limits import check_size
from kesheng.tables.sheet import Sheet
from kesheng.tables.table import REPEATED_CELLS, MergedCopy, Row, fold

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


def read_sheets(path: Path, file: BinaryIO, sheet: str | None) -> Iterator[tuple[str, Sheet]]:
    """Yield the name and rows of the sheet asked for, or else of each visible one."""
    try:
        _check_size(path, file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            for name in _sheet_names(path, workbook, sheet):
                yield (
                    name,
                    Sheet(_rows(path, workbook.get_sheet_by_name(name)), *_hidden(file, name)),
                )
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise BadInput(
            "{path} cannot be read as a workbook: it is damaged, locked by a password, or another "
            "kind of Office file, such as Word's.",
            path=path,
        ) from None


def _check_size(path: Path, file: BinaryIO) -> None:
    check_size(path, unpacked_bytes=file.seek(0, os.SEEK_END))
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        check_size(path, unpacked_bytes=sum(part.file_size for part in archive.infolist()))
        # Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as part:
                    if last_cell := _LAST_CELL.search(part.read(4096)):
                        check_size(path, cells=_column_number(last_cell[1]) * int(last_cell[2]))


def _hidden(file: BinaryIO, name: str) -> tuple[set[int], list[range]]:
    if not zipfile.is_zipfile(file):
        return set(), []
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return set(), []
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(each for each in sheets if each.get("name") == name)
        target = next(targets[sheet.get(key)] for key in sheet.attrib if key.endswith("}id"))
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    rows, columns = set(), []
    for found in re.finditer(rb'hidden="(?:1|true)"', xml):
        tag = xml[xml.rfind(b"<", 0, found.start()) : xml.find(b">", found.end())]
        numbers = dict(re.findall(rb' (r|min|max)="(\d+)"', tag))
        if b"r" in numbers:
            rows.add(int(numbers[b"r"]))
        elif len(numbers) == 2:
            columns.append(range(int(numbers[b"min"]), int(numbers[b"max"]) + 1))
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _sheet_names(path: Path, workbook: CalamineWorkbook, sheet: str | None) -> list[str]:
    if sheet is None:
        sheets = workbook.sheets_metadata
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = workbook.sheet_names
    matches = [sheet] if sheet in names else [name for name in names if fold(name) == fold(sheet)]
    if not matches:
        listed = ", ".join(map(repr, names))
        raise BadInput(
            "{path} has no sheet {sheet!r}. Its sheets are: {listed}.",
            path=path,
            sheet=sheet,
            listed=listed,
        )
    return matches


def _rows(path: Path, sheet: CalamineSheet) -> list[Row]:
    check_size(path, cells=sheet.total_height * sheet.total_width)
    text = lru_cache(REPEATED_CELLS, typed=True)(_text)
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for cells in grid:
        cells[:] = map(text, cells)  # in place, or the sheet would be in memory once more
    filled = [index for index, cells in enumerate(grid) if any(cells)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells):
                cells[left] = MergedCopy(grid[top][left])
    return [Row(index + 1, tuple(grid[index])) for index in filled]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel shows 15 significant digits, which hides the noise in 0.1 + 0.2.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value).replace("\r\n", "\n").strip()
