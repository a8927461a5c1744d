"""Where the school's opinion models and its aspects.toml are kept.

With SQLite, in the data folder. With PostgreSQL, in the database, and each machine reads a copy.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kesheng.errors import Conflict
from kesheng.opinion.school.active import ASPECTS_FILE, school_files_in
from kesheng.store import shared_files
from kesheng.store.database import Database

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SchoolFiles:
    database: Database
    home: Path
    are_shared: bool

    @property
    def folder(self) -> Path:
        """For reading only."""
        return self.home / "shared" if self.are_shared else self.home

    def refresh(self) -> None:
        """Take up what another machine has changed."""
        if self.are_shared:
            with self.database.reading() as session:
                shared_files.mirror(session, self.folder)

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """A folder to train in. What the block leaves there is then in use on every machine."""
        if not self.are_shared:
            yield self.home
            return
        with TemporaryDirectory(dir=self.home) as name:
            draft = Path(name)
            with self.database.reading() as session:
                before = shared_files.digests(session)
                shared_files.export(session, draft, before)
            yield draft
            with self.database.writing() as session:
                if shared_files.digests(session) != before:
                    raise Conflict("Someone else has changed the model meanwhile. Try again.")
                shared_files.store(session, draft, school_files_in(draft))
        self.refresh()

    def move_in(self) -> None:
        """At the start, so that the files follow a school that has changed its kind of database."""
        own = self.home / ASPECTS_FILE
        with self.database.writing() as session:
            stored = shared_files.digests(session)
            if not self.are_shared:
                shared_files.export(session, self.home, stored)
                shared_files.store(session, self.home, [])
            elif not stored:
                shared_files.store(session, self.home, school_files_in(self.home))
            elif own.exists() and shared_files.digest_of(own.read_bytes()) != stored.get(
                ASPECTS_FILE
            ):
                log.warning("%s is not in use. Share it: kesheng train --aspects FILE", own)
        self.refresh()
