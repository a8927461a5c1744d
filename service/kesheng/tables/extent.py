"""How far the cells of an .ods or .xlsb reach, which calamine learns only by allocating it all."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple
from xml.etree import ElementTree

from kesheng.errors import TooLarge
from kesheng.tables.limits import check_size, is_mostly_blank

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_XLSB_ROW = 0
_XLSB_VALUES = range(2, 12)


class _Extent(NamedTuple):
    rectangle: int
    cells: int  # that hold something


def check_extent(path: Path, file: BinaryIO) -> None:
    sheets: list[_Extent] = []
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.lower() == "content.xml":
                with archive.open(name) as xml:
                    sheets += _ods_sheets(xml)
            elif name.lower().endswith(".bin") and "worksheets" in name.lower():
                sheets.append(_xlsb_sheet(_records(archive.read(name))))
    rectangle, cells = sum(it.rectangle for it in sheets), sum(it.cells for it in sheets)
    check_size(path, cells=cells)
    if is_mostly_blank(rectangle, cells):
        raise TooLarge(
            "{path} has a cell far outside its table. Delete it, or save the file as .xlsx.",
            path=path,
        )
    check_size(path, cells=rectangle)


def _ods_sheets(xml: IO[bytes]) -> Iterator[_Extent]:
    row = height = width = cells = 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag == f"{_TABLE}table-row":
            times, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            row += times
            for cell in element:
                span = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                column += span
                if any(key.endswith(("value", "value-type", "formula")) for key in cell.attrib):
                    height, width, cells = row, max(width, column), cells + times * span
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield _Extent(height * width, cells)
            row = height = width = cells = 0


def _xlsb_sheet(records: Iterable[tuple[int, bytes]]) -> _Extent:
    """A row's record opens with its index, and a cell's with its column's."""
    row = height = width = cells = 0
    for kind, start in records:
        number = int.from_bytes(start, "little") + 1
        if kind == _XLSB_ROW:
            row = number
        elif kind in _XLSB_VALUES:
            height, width, cells = max(height, row), max(width, number), cells + 1
    return _Extent(height * width, cells)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each record's kind, and its first four bytes."""
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, data[at : at + 4]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(data[at : at + 4]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("a record is cut short")
