"""A folder kept in the database, for machines that share no disk."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from sqlalchemy import delete, select

from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.schema import SharedFileRow

Digests = Mapping[str, str]  # by path

_DIGESTS = select(SharedFileRow.path, SharedFileRow.digest)


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def digests(database: Database) -> Digests:
    with database.reading() as session:
        return dict(session.execute(_DIGESTS).all())


def replace(database: Database, before: Digests, folder: Path, files: Iterable[Path]) -> bool:
    """Make these files under `folder` the shared ones, unless those differ by now from `before`."""
    contents = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    rows = [
        SharedFileRow(path=p, digest=digest_of(data), data=data) for p, data in contents.items()
    ]
    with database.writing() as session:
        lock_name(session, "shared files")
        if dict(session.execute(_DIGESTS).all()) != before:
            return False
        changed = [row for row in rows if before.get(row.path) != row.digest]
        gone = (before.keys() - contents.keys()) | {row.path for row in changed}
        session.execute(delete(SharedFileRow).where(SharedFileRow.path.in_(gone)))
        session.add_all(changed)
    return True


def export(database: Database, folder: Path, already_there: Digests | None = None) -> Digests:
    """Write the files, and return their digests. Each appears whole, and an index comes last."""
    with database.reading() as session:
        stored = dict(session.execute(_DIGESTS).all())
        for path in sorted(stored, key=lambda path: -path.count("/")):
            if stored[path] != (already_there or {}).get(path):
                file = folder / path
                file.parent.mkdir(parents=True, exist_ok=True)
                draft = file.with_name(f"{file.name}.new")
                draft.write_bytes(session.get_one(SharedFileRow, path).data)
                draft.replace(file)
    return stored


def mirror(database: Database, folder: Path) -> None:
    """Bring a local copy up to date. It is cheap when nothing has changed."""
    folder.mkdir(exist_ok=True)
    record = folder / "copied.json"
    with FileLock(folder / "lock"):
        try:
            copied = json.loads(record.read_bytes())
        except (FileNotFoundError, ValueError):
            copied = {}
        if (stored := export(database, folder, copied)) != copied:
            for path in copied.keys() - stored.keys():
                (folder / path).unlink(missing_ok=True)
            record.write_text(json.dumps(stored), encoding="utf-8")
