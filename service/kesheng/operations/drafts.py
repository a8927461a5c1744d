"""A backup takes its name once it is whole, and one that is killed leaves nothing for good."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from filelock import FileLock

PRIVATE = 0o600
OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def appearing_whole(path: Path, home: Path) -> Iterator[IO[bytes]]:
    """Open a file that only its owner can read, and that takes its name once it is all on disk."""
    remove_drafts_in(path.parent)
    handle = _open_unnamed(path.parent)
    with _named_draft(path, home) if handle is None else _unnamed_draft(path, handle) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def remove_noted_drafts(home: Path) -> None:
    for note in home.glob("backup-*.note"):
        with suppress(OSError):
            draft = Path(os.fsdecode(note.read_bytes()))
            remove_drafts_in(draft.parent)
            if not draft.exists():
                note.unlink()


def remove_drafts_in(folder: Path) -> None:
    """A running backup holds its draft's lock, which the system frees when the process dies."""
    for draft in folder.glob(".kesheng-????????.partial"):
        with suppress(OSError):
            with FileLock(_lock_of(draft), blocking=False):
                draft.unlink(missing_ok=True)
            _lock_of(draft).unlink()


def _open_unnamed(folder: Path) -> int | None:
    """Only Linux has such files, and not on a network share or a FAT drive."""
    if hasattr(os, "O_TMPFILE") and OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, PRIVATE)
    return None


@contextmanager
def _unnamed_draft(path: Path, handle: int) -> Iterator[IO[bytes]]:
    with os.fdopen(handle, "wb") as file:
        yield file
        # Python follows the link in /proc only if it is given a descriptor, which goes unused.
        os.link(OPEN_FILES / str(handle), path, src_dir_fd=handle)


@contextmanager
def _named_draft(path: Path, home: Path) -> Iterator[IO[bytes]]:
    """A note in the data folder tells the next start where to look."""
    key = secrets.token_hex(4)
    draft, note = path.absolute().with_name(f".kesheng-{key}.partial"), home / f"backup-{key}.note"
    with ExitStack() as held:
        held.callback(_remove, _lock_of(draft), note)
        held.enter_context(FileLock(_lock_of(draft)))
        held.callback(_remove, draft)
        with open(draft, "xb", opener=partial(os.open, mode=PRIVATE)) as file:
            with suppress(OSError):  # a full or missing data folder must not prevent a backup
                note.write_bytes(os.fsencode(draft))
            yield file
        draft.replace(path)


def _lock_of(draft: Path) -> Path:
    return draft.with_suffix(".lock")


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
