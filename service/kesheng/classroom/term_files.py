"""A course's terms, from a text file or a workbook."""

from pathlib import Path

from kesheng.errors import BadInput, KeshengError
from kesheng.tables import Format, format_of, read_list, read_table
from kesheng.text.glossary import parse_terms


def read_terms(path: Path) -> tuple[str, ...]:
    is_workbook = format_of(path) is Format.WORKBOOK
    table = read_table(path) if is_workbook else read_list(path, quoted=False)
    # What looks like a heading may be the first term.
    cells = [*table.columns, *(cell for row in table.rows for cell in row.cells)]
    try:
        terms = parse_terms("\n".join(cells))
    except KeshengError as error:
        raise type(error)(f"{path}: {error}") from None
    if not terms:
        raise BadInput(f"{path} holds no term of two or more characters.")
    return terms
