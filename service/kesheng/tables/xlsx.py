"""What calamine does not tell of an .xlsx sheet: what is hidden, and how far its cells reach."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from kesheng.tables.limits import MAX_CELLS, check_size

_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)["']""")
_NUMBERS = re.compile(rb"""\s(r|min|max)=["'](\d{1,9})["']""")
_PREFIXED_CELL = re.compile(rb":c[\s>]")
_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d{1,9})")
_PLAIN_CELL = re.compile(rb'<c r="([A-Z]{1,3})([1-9]\d{0,8})"')
_FREE_CELLS = 500_000
_BYTES_PER_CELL = 5  # a cell with a value takes some 30, so most of the rectangle may be blank
_PACKED_COLUMNS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Survey(NamedTuple):
    is_compact: bool  # its rectangle is sure to be in proportion to its XML
    hidden_rows: set[int]
    hidden_columns: list[range]


def sheet_parts(path: Path, file: BinaryIO) -> dict[str, str]:
    """Map each sheet's name to its file in the archive. Another kind of workbook has none."""
    if not zipfile.is_zipfile(file):
        return {}
    with zipfile.ZipFile(file) as archive:
        check_size(path, unpacked_bytes=sum(part.file_size for part in archive.infolist()))
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "xl/workbook.xml" not in names:
            return {}
        links = ElementTree.fromstring(archive.read(names["xl/_rels/workbook.xml.rels"]))
        sheets = ElementTree.fromstring(archive.read(names["xl/workbook.xml"]))
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    return {
        sheet.attrib["name"]: names.get(posixpath.join("/xl", target)[1:]) or names.get(target, "")
        for sheet in sheets.iterfind(".//{*}sheet")
        for target in [targets[link] for key, link in sheet.items() if key.endswith("}id")]
    }


def survey(archive: zipfile.ZipFile, part: str) -> Survey:
    """Search the XML as bytes, since parsing it would take longer than reading the sheet."""
    xml = archive.read(part)
    rows, columns, searched = set(), [], 0
    for found in _HIDDEN.finditer(xml):
        if (start := xml.rfind(b"<", searched, found.start())) >= 0:
            numbers = dict(_NUMBERS.findall(xml[start : found.end() + 200].partition(b">")[0]))
            if b"r" in numbers:
                rows.add(int(numbers[b"r"]))
            elif len(numbers) == 2:
                columns.append(range(int(numbers[b"min"]), int(numbers[b"max"]) + 1))
        searched = found.end()
    return Survey(_is_compact(xml), rows, columns)


def _is_compact(xml: bytes) -> bool:
    """Widen a rectangle until no cell with content lies outside it. <dimension> can be wrong."""
    if _PREFIXED_CELL.search(xml):
        return False
    allowed = min(_FREE_CELLS + len(xml) // _BYTES_PER_CELL, MAX_CELLS)
    letters, digits, position = "Z", "999", 0
    while _column_number(letters) * int(digits) <= allowed:
        inside = f"{_up_to(letters, 'A', 'Z')}{_up_to(digits, '0', '9')}"
        outside = re.compile(rf'<c(?! r="{inside}")(?=[\s>])[^<>]*+(?<!/)>'.encode())
        if not (found := outside.search(xml, position)):
            return True
        if not (cell := _PLAIN_CELL.match(found[0])):
            return False
        position = found.end()
        letters = max(letters, _round_up(cell[1].decode(), "Z"), key=_column_number)
        digits = max(digits, _round_up(cell[2].decode(), "9"), key=int)
    return False


def _round_up(name: str, last: str) -> str:
    return name[0] + last * (len(name) - 1)


def _up_to(name: str, first: str, last: str) -> str:
    """Write the pattern of every column or row up to a rounded one, such as BZ or 2999."""
    rest = f"[{first}-{last}]"
    return f"(?:[{first}-{name[0]}]?{rest}{{0,{len(name) - 1}}})"


def _column_number(letters: str) -> int:
    return sum((ord(it) - ord("A") + 1) * 26**place for place, it in enumerate(letters[::-1]))


def pack(archive: zipfile.ZipFile, part: str) -> tuple[BinaryIO, list[tuple[int, int]]]:
    """Copy a workbook with one sheet's values set side by side, and list where each came from."""
    places: list[tuple[int, int]] = []
    cells, merges = io.StringIO(), io.StringIO()
    for row, column, element in _elements(archive, part):
        if element.tag.endswith("mergeCell"):
            merges.write(f"<mergeCell ref={quoteattr(element.attrib['ref'])}/>")
        elif content := _content(element):
            number, index = divmod(len(places), len(_PACKED_COLUMNS))
            kind = "".join(f" {key}={quoteattr(it)}" for key, it in element.items() if key in "st")
            cells.write(f'<c r="{_PACKED_COLUMNS[index]}{number + 1}"{kind}>{content}</c>')
            places.append((row, column))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for name in set(archive.namelist()) - {part}:
            if "worksheets" not in name:
                copy.writestr(name, archive.read(name))
        copy.writestr(
            part,
            f"<worksheet><sheetData><row>{cells.getvalue()}</row></sheetData>"
            f"<mergeCells>{merges.getvalue()}</mergeCells></worksheet>",
        )
    packed.seek(0)
    return packed, places


def _elements(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int, Element]]:
    """Yield each cell and merge. A row or a cell with no reference follows the one before."""
    row = column = 0
    with archive.open(part) as xml:
        for event, element in ElementTree.iterparse(xml, ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            if event == "start":
                if tag == "row":
                    row, column = int(element.get("r", row + 1)), 0
            elif tag in ("c", "mergeCell"):
                found = _REFERENCE.fullmatch(element.get("r", ""))
                column = _column_number(found[1].upper()) if found else column + 1
                yield int(found[2]) if found else row, column, element
                element.clear()
            elif tag == "row":
                element.clear()


def _content(cell: Element) -> str:
    if not len(cell):
        return ""
    if value := cell.findtext("{*}v"):
        return f"<v>{escape(value)}</v>"
    runs = cell.findall("{*}is/{*}t") + cell.findall("{*}is/{*}r/{*}t")
    text = "".join(run.text or "" for run in runs)
    return text and f"<is><t>{escape(text)}</t></is>"
