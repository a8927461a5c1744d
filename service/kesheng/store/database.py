"""Connections and transactions on SQLite."""

import json
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event, text
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.orm import Session

from kesheng.errors import BadInput, Unavailable
from kesheng.store.schema import PAGE_BYTES

BUSY_TIMEOUT_S = 30
SCRUB_TIMEOUT_S = 0.2


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_TIMEOUT_S},
            max_overflow=-1,
            hide_parameters=True,  # or an error would log a comment's text
            json_serializer=partial(json.dumps, ensure_ascii=False),
        )
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", _begin)
        self._writing_engine = self._engine.execution_options(writes=True)
        # SQLite's writers poll for their turn, and in a crowd some starve. Threads queue here.
        self._writers_turn = threading.Lock()
        self._bulk_writers_turn = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self._engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, with no other writer beside it, on disk when the block ends."""
        try:
            with (
                self._writers_turn,
                Session(self._writing_engine, expire_on_commit=False) as session,
                session.begin(),
            ):
                yield session
        except OperationalError as error:
            raise Unavailable(f"The database cannot be written to: {error.orig}.") from error

    @contextmanager
    def writing_in_bulk(self) -> Iterator[Session]:
        """One of a long run of transactions. Together they leave others half of the time."""
        with self._bulk_writers_turn:
            with self.writing() as session:
                session.connection()  # waiting for the lock is not holding it
                started_s = time.monotonic()
                yield session
            time.sleep(time.monotonic() - started_s)

    def room_bytes(self) -> int:
        """How much more can be stored: on the disk, and where the file holds erased data."""
        with self.reading() as session:
            free_pages: int = session.execute(text("PRAGMA freelist_count")).scalar_one()
        return free_pages * PAGE_BYTES + shutil.disk_usage(self.path.parent).free

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds copies of what was deleted.

        A long read makes this give up rather than stall the writers, so call it often.
        """
        connection = sqlite3.connect(self.path, timeout=SCRUB_TIMEOUT_S)
        with closing(connection), self._writers_turn:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "kesheng.store:migrations")
        try:
            with self.writing() as session:
                config.attributes["connection"] = session.connection()
                command.upgrade(config, "head")
        except CommandError as error:
            raise BadInput(f"{self.path} was written by a newer Kesheng. Upgrade.") from error
        except DatabaseError as error:
            raise BadInput(f"{self.path} cannot be opened: {error.orig}.") from error

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(text("SELECT version_num FROM alembic_version"))

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # _begin opens transactions, not the driver
    for pragma in (
        f"page_size = {PAGE_BYTES}",
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = ON",
        "temp_store = MEMORY",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # A transaction that starts as a reader and then writes fails at once, whatever the timeout.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
