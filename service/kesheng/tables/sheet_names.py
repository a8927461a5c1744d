"""The sheets that a user may choose among."""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from kesheng.errors import KeshengError
from kesheng.tables.formats import Format, format_in
from kesheng.tables.workbook import open_tabs


def sheet_names(file: BinaryIO, path: Path) -> tuple[str, ...]:
    """Text has none, and nor has a workbook that cannot be opened."""
    with suppress(KeshengError):
        if format_in(file) is Format.WORKBOOK:
            with open_tabs(path, file) as tabs:
                return tuple(tab.name for tab in tabs)
    return ()
