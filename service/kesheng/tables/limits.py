"""The largest tables that are read: ten times a big university's term of questionnaires."""

from pathlib import Path

from kesheng.errors import TooLarge

MAX_UNPACKED_BYTES = 300_000_000
MAX_ROWS = 3_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_CELLS = 30_000_000
_FREE_BLANKS = 1_000_000
_BLANKS_PER_CELL = 50


def check_size(path: Path, *, unpacked_bytes: int = 0, rows: int = 0, cells: int = 0) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        limit_mb = MAX_UNPACKED_BYTES // 1_000_000
        raise TooLarge(
            "{path} holds over {limit_mb} MB once unpacked. Split it.", path=path, limit_mb=limit_mb
        )
    if rows > MAX_ROWS:
        raise TooLarge("{path} has over {limit:,} rows. Split it.", path=path, limit=MAX_ROWS)
    if cells > MAX_CELLS:
        raise TooLarge("{path} has over {limit:,} cells. Split it.", path=path, limit=MAX_CELLS)


def is_mostly_blank(rectangle: int, cells: int) -> bool:
    return rectangle - cells > min(_FREE_BLANKS + _BLANKS_PER_CELL * cells, 2 * MAX_CELLS)


def check_spread(path: Path, *, rows: int, columns: int, cells: int) -> None:
    """Refuse a table that would be nearly all blanks. Count only what holds something."""
    check_size(path, rows=rows, cells=cells)
    if columns > MAX_COLUMNS or is_mostly_blank(rows * columns, cells):
        raise TooLarge(
            "{path} is spread over {columns:,} columns, too many for what they hold. Delete what "
            "lies outside its table.",
            path=path,
            columns=columns,
        )
