"""Rows of delimited text that have more cells than their header."""

import re
from pathlib import Path

from kesheng.errors import BadInput
from kesheng.tables.cells import is_sentence
from kesheng.tables.table import Row

_SAMPLE_ROWS = 100
_OWN_PUNCTUATION = re.compile(r"[，,；\n]|[。！？]$")


def rejoin_cut_text(path: Path, body: list[Row], width: int, delimiter: str) -> list[Row] | None:
    """Mend a last column whose text was cut at unquoted delimiters.

    Returns None if the cells past the header are not such pieces, but columns of their own.
    """
    long = [row for row in body if len(row.cells) > width and any(row.cells[width:])]
    if not long:
        return None
    with_prose = {
        index
        for row in body[:_SAMPLE_ROWS]
        for index, cell in enumerate(row.cells[:width])
        if is_sentence(cell)
    }
    # A spreadsheet saves every row at one width.
    is_padded = len({len(row.cells) for row in body}) == 1 and len(long) < len(body)
    ends_in_prose = width - 1 in with_prose
    if not with_prose or is_padded or (ends_in_prose and _stand_alone(long, width, delimiter)):
        return None
    if not ends_in_prose or any(
        is_sentence(cell) for row in long for cell in row.cells[: width - 1]
    ):
        raise BadInput(
            "{path}, line {line}: there are more cells than the header's {width}. Put quotation "
            'marks (") around text that holds {delimiter!r}.',
            path=path,
            line=long[0].number,
            width=width,
            delimiter=delimiter,
        )
    return [
        Row(number, (*cells[: width - 1], delimiter.join(cells[width - 1 :]).rstrip(delimiter)))
        if any(cells[width:])
        else Row(number, cells)
        for number, cells in body
    ]


def _stand_alone(long: list[Row], width: int, delimiter: str) -> bool:
    """Nobody types a tab in a text, and whoever writes ， parts no clause with a comma."""
    texts = [row.cells[width - 1 :] for row in long]
    whole = sum(
        any(map(_OWN_PUNCTUATION.search, cells[:-1])) or "，" in cells[-1] or not all(cells[:-1])
        for cells in texts
    )
    return delimiter == "\t" or whole >= len(texts) / 3
