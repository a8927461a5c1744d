"""Where the school's opinion models and its aspects.toml are kept.

With SQLite, in the data folder. With PostgreSQL, in the database, and each machine reads a copy.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kesheng.errors import Conflict
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school.active import ASPECTS_FILE, Loaded, active_model, school_files_in
from kesheng.school_model import shared_files
from kesheng.settings import Settings
from kesheng.store.database import Database

log = logging.getLogger(__name__)


def reader_in_use(settings: Settings) -> OpinionReader:
    """Return the newest reader, for comments that belong to no term. A term may have its own."""
    return newest(settings).reader


def newest(settings: Settings) -> Loaded:
    """Training may replace it, and the next call loads that."""
    return active_model(_folder(settings), settings)


def refresh(database: Database, settings: Settings) -> None:
    """Take up what another machine has changed."""
    if settings.database_url:
        shared_files.mirror(database, _folder(settings))


@contextmanager
def changing(database: Database, settings: Settings) -> Iterator[Path]:
    """Lend a folder to train in. What the block leaves there is then in use on every machine."""
    if not settings.database_url:
        yield settings.home
        return
    with TemporaryDirectory(dir=settings.home) as name:
        draft = Path(name)
        before = shared_files.export(database, draft)
        yield draft
        if not shared_files.replace(database, before, draft, school_files_in(draft)):
            raise Conflict("Someone else has changed the model meanwhile. Try again.")
    refresh(database, settings)


def move_in(database: Database, settings: Settings) -> None:
    """Call it at the start, so that the files follow a school to another kind of database."""
    home, own = settings.home, settings.home / ASPECTS_FILE
    if not settings.database_url:
        shared_files.replace(database, shared_files.export(database, home), home, [])
    elif not (stored := shared_files.digests(database)):
        shared_files.replace(database, stored, home, school_files_in(home))
    elif own.exists() and shared_files.digest_of(own.read_bytes()) != stored.get(ASPECTS_FILE):
        log.warning("%s is not in use. Share it: kesheng train --aspects FILE", own)
    refresh(database, settings)


def _folder(settings: Settings) -> Path:
    return settings.home / "shared" if settings.database_url else settings.home
