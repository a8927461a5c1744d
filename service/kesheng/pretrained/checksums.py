"""Tell whether a file is the one that was published."""

import hashlib
import re
from pathlib import Path

# Vosk publishes MD5. The hub states SHA-256 for a large file, and git's own hash for a small one.
_ALGORITHM_BY_DIGITS = {32: "md5", 40: "sha1", 64: "sha256"}
_HUB_CHECKSUM = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


def has_checksum(path: Path, checksum: str) -> bool:
    if not path.is_file():
        return False
    digest = hashlib.new(_ALGORITHM_BY_DIGITS[len(checksum)], usedforsecurity=False)
    if digest.name == "sha1":
        digest.update(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == checksum


def checksum_in(etag: str | None) -> str | None:
    """Return the checksum that the hub's ETag is. A mirror may send some other kind of ETag."""
    return etag if etag and _HUB_CHECKSUM.fullmatch(etag) else None
