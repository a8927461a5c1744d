"""Excel 2003 XML."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NoReturn

from kesheng.tables.markup.cursor import Attributes, Cursor, count_in
from kesheng.tables.sheet import Grid, Tab, text_of


class Spreadsheet:
    """The target to which lxml reports Excel 2003 XML."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sheets: list[Cursor] = []
        self.open_tags: list[str] = []
        self.kind = ""

    def doctype(self, *_: object) -> NoReturn:
        raise ValueError("Excel writes no DOCTYPE, which is where entities are declared.")

    def start(self, tag: str, qualified: Attributes) -> None:
        self.open_tags.append(tag := tag.rpartition("}")[2])
        if tag == "Worksheet":
            self.sheets.append(Cursor(Grid(self.path)))
        if not self.sheets:
            return
        sheet = self.sheets[-1]
        attributes = {name.rpartition("}")[2]: qualified[name] for name in qualified}
        count = partial(count_in, attributes)
        if tag == "Worksheet":
            sheet.name = attributes.get("Name", f"Sheet{len(self.sheets)}")
        elif tag == "Column":
            first = count("Index", sheet.declared_columns + 1)
            sheet.declare_columns(first, count("Span", 0) + 1, bool(count("Hidden", 0)))
        elif tag == "Row":
            number = count("Index", sheet.row + 1) + count("Span", 0)
            sheet.open_row(number, bool(count("Hidden", 0)))
        elif tag == "Cell":
            sheet.open_cell(
                count("MergeAcross", 0) + 1, count("MergeDown", 0) + 1, count("Index", 0)
            )
        elif tag == "Data" and "Comment" not in self.open_tags:
            self.kind = attributes.get("Type", "")

    def data(self, text: str) -> None:
        if not self.sheets:
            return
        sheet = self.sheets[-1]
        if sheet.text is not None and "Data" in self.open_tags and "Comment" not in self.open_tags:
            sheet.text.append(text)
        elif self.open_tags[-1:] == ["Visible"] and "Hidden" in text:
            sheet.is_hidden = True

    def end(self, _tag: str) -> None:
        if self.open_tags.pop() == "Cell" and self.sheets:
            sheet = self.sheets[-1]
            sheet.close_cell(text_of(_typed("".join(sheet.text or ()), self.kind)))

    def close(self) -> list[Tab]:
        return [Tab(sheet.name, sheet.is_hidden, sheet.grid.sheet) for sheet in self.sheets]


def _typed(text: str, kind: str) -> object:
    with suppress(ValueError):
        if kind == "Number" and not re.match(r"0\d|\d{16}", text):  # an id, whatever it is called
            return float(text)
        if kind == "DateTime":
            return datetime.fromisoformat(text)
        if kind == "Boolean":
            return bool(int(text))
    return text
