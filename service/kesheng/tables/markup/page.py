"""The tables of a web page."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from kesheng.errors import Message
from kesheng.tables.markup.cursor import Attributes, Cursor, count_in
from kesheng.tables.sheet import Grid, Sheet, Tab
from kesheng.tables.table import unique

_HIDDEN_STYLE = re.compile(r"(?i)display\s*:\s*none")
_LINE_BREAKS = {"br", "p", "div", "li"}
_NOT_SHOWN = {"script", "style", "title", "xml", "template", "select"}


class Page:
    """The target to which lxml reports a web page. Each table is a sheet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tables: list[Cursor] = []
        self.open_tables: list[Cursor] = []
        self.open_tags: list[str] = []
        self.has_other_text = False
        self.exact = ""

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in _NOT_SHOWN or tag == "caption":
            self.open_tags.append(tag)
        is_hidden = bool(attributes) and (
            "hidden" in attributes or bool(_HIDDEN_STYLE.search(attributes.get("style", "")))
        )
        if tag == "table":
            self.open_tables.append(Cursor(Grid(self.path), is_hidden=is_hidden))
        elif self.open_tables:
            self._start_in(self.open_tables[-1], tag, attributes, is_hidden)

    def _start_in(self, table: Cursor, tag: str, attributes: Attributes, is_hidden: bool) -> None:
        count = partial(count_in, attributes)
        if tag == "tr":
            table.open_row(table.row + 1, is_hidden)
        elif tag in ("td", "th"):
            self._close_cell(table)
            table.open_cell(count("colspan", 1) or 1, count("rowspan", 1))
            self.exact = attributes.get("x:num", "")
            if is_hidden and table.row <= 1:
                table.declare_columns(table.column, 1, is_hidden)
        elif tag == "col":
            table.declare_columns(table.declared_columns + 1, count("span", 1), is_hidden)
        elif tag in _LINE_BREAKS and table.text is not None:
            table.text.append("\0")

    def data(self, text: str) -> None:
        table = self.open_tables[-1] if self.open_tables else None
        if self.open_tags:
            if table and self.open_tags == ["caption"]:
                table.name += text
        elif table and table.text is not None:
            table.text.append(text)
        elif text.strip():
            self.has_other_text = True

    def end(self, tag: str) -> None:
        if self.open_tags[-1:] == [tag]:
            self.open_tags.pop()
        elif tag in ("td", "th") and self.open_tables:
            self._close_cell(self.open_tables[-1])
        elif tag == "table" and self.open_tables:
            self._close_table(self.open_tables.pop())

    def _close_cell(self, table: Cursor) -> None:
        if table.text is not None:
            lines = (" ".join(line.split()) for line in "".join(table.text).split("\0"))
            text = "\n".join(filter(None, lines))
            # Excel shows a long number as 2.02E+11, and keeps its digits in an attribute.
            table.close_cell(self.exact if self.exact and "E+" in text else text)

    def _close_table(self, table: Cursor) -> None:
        outer = self.open_tables[-1] if self.open_tables else None
        last = self.tables[-1] if self.tables else None
        if outer and outer.text is not None and table.cells == 1:  # it only frames a cell's text
            outer.text.append(table.grid.sheet().rows[0].cells[0])
        elif last and last.row == 1 and last.column == table.column > 1:
            # A header that stays put while the rows scroll is a table of its own.
            last.grid.extend(table.grid, last.row)
            last.row += table.row
        elif table.cells:
            self.tables.append(table)

    def close(self) -> list[Tab]:
        notes = [Message.of("Text outside the page's tables was left out.")] * self.has_other_text

        def read(table: Cursor) -> Sheet:
            return replace(table.grid.sheet(), notes=notes)

        names = unique([" ".join(table.name.split()) or "Table" for table in self.tables])
        return [
            Tab(name, table.is_hidden, partial(read, table))
            for name, table in zip(names, self.tables, strict=True)
        ]
