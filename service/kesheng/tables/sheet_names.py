"""The sheets that a user may choose among."""

from contextlib import suppress
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook

from kesheng.tables.formats import Format, format_in


def sheet_names(file: BinaryIO) -> tuple[str, ...]:
    """List a workbook's. Read a table from it first, which checks its size."""
    if format_in(file) is Format.WORKBOOK:
        file.seek(0)
        with suppress(CalamineError), CalamineWorkbook.from_filelike(file) as workbook:
            return tuple(workbook.sheet_names)
    return ()
