"""The largest tables that are read: ten times a big university's term of questionnaires."""

from pathlib import Path

from kesheng.errors import TooLarge

MAX_UNPACKED_BYTES = 300_000_000
MAX_ROWS = 3_000_000
MAX_CELLS = 30_000_000


def check_size(path: Path, *, unpacked_bytes: int = 0, rows: int = 0, cells: int = 0) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        limit_mb = MAX_UNPACKED_BYTES // 1_000_000
        raise TooLarge(
            "{path} holds over {limit_mb} MB once unpacked. Split it.", path=path, limit_mb=limit_mb
        )
    if rows > MAX_ROWS:
        raise TooLarge("{path} has over {limit:,} rows. Split it.", path=path, limit=MAX_ROWS)
    if cells > MAX_CELLS:
        raise TooLarge(
            "{path} spans over {limit:,} cells. Split it, or delete unused rows and columns.",
            path=path,
            limit=MAX_CELLS,
        )
