"""What a file holds, told by its content: names mislead."""

import re
import zipfile
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

from kesheng.saved_text import encoding_of


class Format(Enum):
    TEXT = auto()
    GZIP = auto()
    WORKBOOK = auto()  # also a web page or XML that holds a table
    WORD = auto()
    SLIDES = auto()
    PDF = auto()
    IMAGE = auto()
    MARKUP = auto()
    ARCHIVE = auto()
    UNKNOWN = auto()


ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"  # also old Word files, and any locked by a password
_SIGNATURES = {
    Format.GZIP: rb"\x1f\x8b",
    Format.WORKBOOK: XLS_SIGNATURE,
    Format.WORD: rb"\{\\rtf",
    Format.PDF: rb"%PDF-",
    Format.IMAGE: rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(heic|avif)|BM....\0\0",
    Format.ARCHIVE: rb"Rar!\x1a|7z\xbc\xaf",
}
# Exporters leave out <html> as often as not, while a typed comment may open with any tag.
_MARKUP = re.compile(rb"(?i)<(\?xml|!doctype|html|head|meta|table|(\w+:)?workbook)\b")
_ANY_TAG = re.compile(rb"(?i)<(?:[a-z?]|!--|!doctype)")
_TABLE = re.compile(rb"(?i)<(?:ss:|s:)?table[\s>]")
_MAX_PREAMBLE_BYTES = 2_000_000  # of styles and scripts
_ZIP_FOLDERS = {
    "xl": Format.WORKBOOK,
    "content.xml": Format.WORKBOOK,
    "word": Format.WORD,
    "ppt": Format.SLIDES,
}


def format_of(path: Path) -> Format:
    """Tell what a file holds from its content, whatever its name."""
    with path.open("rb") as file:
        return format_in(file)


def format_in(file: BinaryIO) -> Format:
    file.seek(0)
    head = file.read(4096)
    if head.startswith(ZIP_SIGNATURE):
        return _zip_format(file)
    for file_format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return file_format
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # UTF-16 too
    if _ANY_TAG.match(start):
        if _TABLE.search((head + file.read(_MAX_PREAMBLE_BYTES)).replace(b"\0", b"")):
            return Format.WORKBOOK
        if _MARKUP.match(start):
            return Format.MARKUP
    return Format.TEXT if encoding_of(head) else Format.UNKNOWN


def _zip_format(file: BinaryIO) -> Format:
    try:
        with zipfile.ZipFile(file) as archive:
            folders = {name.partition("/")[0] for name in archive.namelist()}
    except zipfile.BadZipFile:
        return Format.WORKBOOK  # most likely one cut short, which its reader will report
    return next((_ZIP_FOLDERS[name] for name in _ZIP_FOLDERS if name in folders), Format.ARCHIVE)
