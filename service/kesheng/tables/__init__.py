"""CSV and Excel files, read as people really save them."""

from kesheng.tables.formats import Format, format_in, format_of
from kesheng.tables.reading import list_in, read_list, read_table, table_in
from kesheng.tables.table import MergedCopy, Row, Table

__all__ = [
    "Format",
    "MergedCopy",
    "Row",
    "Table",
    "format_in",
    "format_of",
    "list_in",
    "read_list",
    "read_table",
    "table_in",
]
