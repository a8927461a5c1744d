"""What a killed process left on the disk, unmasked, is removed at the next start."""

import os
import re
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

from kesheng.operations import drafts

_UPLOAD_FOLDER = re.compile(r"kesheng-[a-z0-9_]{8}")
_UPLOAD_SUFFIXES = {".csv", ".tsv", ".txt", ".xls", ".xlsx"}


def remove_leftovers(home: Path) -> None:
    drafts.remove_noted_drafts(home)
    drafts.remove_drafts_in(home)
    for folder in Path(gettempdir()).glob("kesheng-*"):
        with suppress(OSError):
            if upload := _upload_in(folder, owner_id=home.stat().st_uid):
                upload.unlink()
                folder.rmdir()


def _upload_in(folder: Path, owner_id: int) -> Path | None:
    """Older versions put an import alone in a temporary folder. Nothing else may be touched."""
    if not _UPLOAD_FOLDER.fullmatch(folder.name) or folder.is_symlink():
        return None
    status, files = folder.stat(), list(folder.iterdir())
    is_private = status.st_uid == owner_id and (os.name == "nt" or not status.st_mode & 0o077)
    is_upload = len(files) == 1 and files[0].suffix.lower() in _UPLOAD_SUFFIXES
    return files[0] if is_private and is_upload else None
