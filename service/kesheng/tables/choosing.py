"""From a workbook's sheets to the one table that they hold."""

import re
from dataclasses import replace
from pathlib import Path

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.tables.joining import join
from kesheng.tables.layout import lay_out
from kesheng.tables.notes import quoted
from kesheng.tables.sheet import Tab
from kesheng.tables.stacking import are_alike, stack
from kesheng.tables.table import Table, fold

ALL_SHEETS = "all"
_COVER_NAME = re.compile(r"(?i)封面|说明|目录|cover|read ?me|notes|about|instructions")
_MAX_COVER_ROWS = 10


def table_among(path: Path, tabs: list[Tab], sheet: str | None, *, hidden_rows: bool) -> Table:
    """Read the sheet asked for, or else find the data among the visible ones."""
    is_free = all(fold(tab.name) != ALL_SHEETS for tab in tabs)  # a sheet so named comes first
    wants_all = is_free and fold(sheet or "") == ALL_SHEETS
    shown = [tab for tab in tabs if not tab.is_hidden]
    wanted = shown if sheet is None or wants_all else [_named(path, tabs, sheet)]
    tables = tables_of(path, wanted, hidden_rows=hidden_rows)
    if not tables:
        raise BadInput("{path} is empty.", path=path)
    table = _data(path, tables, wants_all=wants_all, offers_all=is_free)
    blank = {tab.name for tab in wanted} - tables.keys()
    others = [tab for tab in tabs if tab.name not in blank and tab.name not in table.sheets]
    notes = list(table.notes)
    if names := [tab.name for tab in others if not tab.is_hidden]:
        notes.append(Message.of("Sheets left out: {sheets}.", sheets=quoted(names)))
    if names := [tab.name for tab in others if tab.is_hidden]:
        notes.append(Message.of("Hidden sheets left out: {sheets}.", sheets=quoted(names)))
    return replace(table, notes=tuple(notes))


def tables_of(path: Path, tabs: list[Tab], *, hidden_rows: bool) -> dict[str, Table]:
    """Read each sheet that is not blank by itself."""
    return {
        tab.name: replace(lay_out(path, found, hidden_rows=hidden_rows), sheets=(tab.name,))
        for tab in tabs
        if (found := tab.read()).rows
    }


def _named(path: Path, tabs: list[Tab], sheet: str) -> Tab:
    matches = [tab for tab in tabs if fold(tab.name) == fold(sheet)]
    if not matches:
        raise BadInput(
            "{path} has no sheet {sheet!r}. Its sheets are: {listed}.",
            path=path,
            sheet=sheet,
            listed=", ".join(repr(tab.name) for tab in tabs),
        )
    return max(matches, key=lambda tab: tab.name == sheet)


def _data(path: Path, tables: dict[str, Table], *, wants_all: bool, offers_all: bool) -> Table:
    """Pass over covers and notes, but never choose between two sheets of data."""
    tables = {name: tables[name] for name in tables if not _COVER_NAME.search(name)} or tables
    if len(tables) == 1:
        return next(iter(tables.values()))
    if joined := join(tables, _MAX_COVER_ROWS):
        return joined
    main = max(tables.values(), key=_substance)
    with_data = {
        name: table
        for name, table in tables.items()
        if len(table.rows) > _MAX_COVER_ROWS
        or (table.rows and are_alike(table, main))
        or table is main
    }
    if len(with_data) == 1:
        return main
    alike = {name: table for name, table in with_data.items() if are_alike(table, main)}
    listed, choices = ", ".join(map(repr, with_data)), list(with_data)
    if len(alike) == 1 or not offers_all:
        doubt = Message.of(
            "{path} has data on several sheets: {listed}. Name one with --sheet.",
            path=path,
            listed=listed,
        )
    elif wants_all:
        return stack(alike)
    else:
        choices.append(ALL_SHEETS)
        doubt = Message.of(
            "{path} has data on several sheets: {listed}. Name one with --sheet, or read those "
            "with the same columns as one table with --sheet all.",
            path=path,
            listed=listed,
        )
    question = "有几个工作表都有数据。分析哪一个？"
    raise Ambiguous(doubt, question=question, option="sheet", choices=choices)


def _substance(table: Table) -> tuple[bool, bool, int]:
    return len(table.rows) > _MAX_COVER_ROWS, table.has_header, len(table.rows) * len(table.columns)
