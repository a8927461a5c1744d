"""Room on the disk that is kept for withdrawals, since even erasing has to write."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

# Erasing overwrites through the write-ahead log, and a comment's audio may be 20 MB.
RESERVE_BYTES = 24 * 2**20
LARGEST_SHARE = 1 / 8  # of a tiny disk
LEAST_FREE_BYTES = 2**20  # with less than this beside the reserve, the disk counts as full
_ZEROS = bytes(2**16)


class Reserve:
    """It is a file of zeros, which every process on the database knows by its size."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, FileLock(path.with_suffix(".lock"))

    def keep(self) -> None:
        """Make it, or take back what was lent, as far as there is room."""
        with suppress(OSError), self._lock.acquire(blocking=False):
            size_bytes = self._size_bytes()
            with self._path.open("ab", buffering=0) as file:
                while file.tell() < size_bytes:
                    file.write(_ZEROS)

    def has_room_beside_it(self) -> bool:
        """Until it is whole again, what is free on the disk belongs to it."""
        if self._is_short():
            self.keep()
        return not self._is_short() and self._free_bytes() >= LEAST_FREE_BYTES

    @contextmanager
    def lent(self, *, is_needed: bool = False) -> Iterator[None]:
        """Free it for the length of the block, unless the disk has as much room without it."""
        with ExitStack() as lending:
            with suppress(OSError):  # the write that follows then names the fault
                if is_needed or self._free_bytes() < self._size_bytes():
                    lending.enter_context(self._lock)
                    lending.callback(self.keep)
                    self._path.write_bytes(b"")
            yield

    def _is_short(self) -> bool:
        return self._path.exists() and self._path.stat().st_size < self._size_bytes()

    def _size_bytes(self) -> float:
        return min(RESERVE_BYTES, LARGEST_SHARE * shutil.disk_usage(self._path.parent).total)

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self._path.parent).free
