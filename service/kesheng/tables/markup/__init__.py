"""Web pages and Excel 2003 XML, which registrars' systems save under the name .xls."""

import re
from contextlib import suppress
from pathlib import Path

from lxml import etree

from kesheng.saved_text import decode_text
from kesheng.tables.markup.page import Page
from kesheng.tables.markup.spreadsheet import Spreadsheet
from kesheng.tables.sheet import Tab

_CHARSET = re.compile(rb"""(?i)(?:charset|encoding)\s*=\s*["']?(gb|big5)""")
_CODECS = {b"gb": "gb18030", b"big5": "cp950"}  # pages use more characters than they declare
_SPREADSHEET = re.compile(r"<(?:\w+:)?Workbook\b")
_FEED_CHARACTERS = 1_000_000


def markup_tabs(path: Path, saved: bytes) -> list[Tab]:
    """Raises `SyntaxError` or `ValueError` if the file is damaged."""
    text = _decode(path, saved).lstrip()
    reader: Spreadsheet | Page
    if _SPREADSHEET.search(text, 0, 4096):
        reader = Spreadsheet(path)
        parser = etree.XMLParser(target=reader, resolve_entities="internal", no_network=True)
    else:
        reader = Page(path)
        parser = etree.HTMLParser(target=reader, no_network=True, huge_tree=True)
    for start in range(0, len(text), _FEED_CHARACTERS):
        parser.feed(text[start : start + _FEED_CHARACTERS])
    parser.close()
    return reader.close()


def _decode(path: Path, saved: bytes) -> str:
    """Exporters often declare one encoding and write another, so good UTF-8 comes first."""
    declared = _CHARSET.search(saved, 0, 4096)
    codecs = ["utf-8-sig", *([_CODECS[declared[1].lower()]] if declared else [])]
    for codec in codecs:
        with suppress(UnicodeDecodeError):
            return saved.decode(codec)
    return decode_text(saved, path)
