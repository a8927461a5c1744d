"""Folders kept in the database, for machines that share no disk."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.store.schema import SharedFileRow

Digests = Mapping[str, str]  # by path


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def digests(session: Session) -> Digests:
    return dict(session.execute(select(SharedFileRow.path, SharedFileRow.digest)).all())


def store(session: Session, folder: Path, files: Iterable[Path]) -> None:
    """Make these, which lie under `folder`, the shared files."""
    before = dict(digests(session))
    for file in files:
        path, data = file.relative_to(folder).as_posix(), file.read_bytes()
        if before.pop(path, None) != (digest := digest_of(data)):
            session.merge(SharedFileRow(path=path, digest=digest, data=data))
    session.execute(delete(SharedFileRow).where(SharedFileRow.path.in_(before)))


def export(session: Session, folder: Path, paths: Iterable[str]) -> None:
    """Each appears whole, and an index after the folders beside it."""
    for path in sorted(paths, key=lambda path: -path.count("/")):
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}.new")
        draft.write_bytes(session.scalars(select(SharedFileRow.data).filter_by(path=path)).one())
        draft.replace(file)


def mirror(session: Session, folder: Path) -> None:
    """Bring a local copy up to date. It is cheap when nothing has changed."""
    folder.mkdir(exist_ok=True)
    record = folder / "copied.json"
    with FileLock(folder / "lock"):
        wanted = digests(session)
        try:
            copied = json.loads(record.read_bytes())
        except (FileNotFoundError, ValueError):
            copied = {}
        if copied != wanted:
            export(session, folder, (path for path in wanted if wanted[path] != copied.get(path)))
            for path in copied.keys() - wanted.keys():
                (folder / path).unlink(missing_ok=True)
            record.write_text(json.dumps(wanted), encoding="utf-8")
