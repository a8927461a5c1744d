"""The database of one machine."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, text
from sqlalchemy.orm import Session

from kesheng.store.database import (
    BUSY_TIMEOUT_S,
    ENGINE_OPTIONS,
    Database,
    DatabaseUnavailable,
    DiskFull,
    is_disk_full,
)
from kesheng.store.reserve import Reserve
from kesheng.store.schema import PAGE_BYTES

SCRUB_TIMEOUT_S = 0.2
_TOTAL_CHANGES = text("SELECT total_changes()")


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self.path, self._reserve = path, Reserve(path.with_name("reserve"))
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_TIMEOUT_S},
            max_overflow=-1,
            **ENGINE_OPTIONS,
        )
        event.listen(engine, "connect", _configure)
        event.listen(engine, "begin", _begin)
        super().__init__(str(path), engine, engine.execution_options(writes=True))
        # Threads queue here, so that only one of each process waits at the database.
        self._writers_turn = threading.Lock()
        self._bulk_writers_turn = threading.Lock()

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """On a full disk only a transaction that changes nothing passes, as those of a start do."""
        with self._writing_in_turn() as session:
            changes_before = session.scalar(_TOTAL_CHANGES)
            yield session
            session.flush()
            if has_written := session.scalar(_TOTAL_CHANGES) != changes_before:
                self._check_room()
        if has_written:
            self._write_has_failed = False

    @contextmanager
    def erasing(self) -> Iterator[Session]:
        # A quota does not show as a lack of free space, but only as a failure.
        with self._reserve.lent(is_needed=self._write_has_failed):
            with self._writing_in_turn() as session:
                yield session
            self.scrub()

    @contextmanager
    def writing_in_bulk(self) -> Iterator[Session]:
        """Rest afterwards for as long as it took, which leaves others half of the time."""
        with self._bulk_writers_turn:
            with self.writing() as session:
                started_s = time.monotonic()
                yield session
            time.sleep(time.monotonic() - started_s)

    def migrate(self) -> None:
        # SQLite does not wait its turn to switch a new file to WAL mode.
        # Opening takes a little room too, and a server must start for anyone to withdraw.
        with FileLock(self.path.with_name("start.lock")), self._reserve.lent():
            if not self.path.exists():
                self.path.touch(mode=0o600)  # the folder may be someone's own, open to all
            super().migrate()

    def may_exist(self) -> bool:
        return self.path.exists()

    def damage(self) -> str | None:
        with self.reading() as session:
            verdict: str = session.execute(text("PRAGMA quick_check(1)")).scalar_one()
        return None if verdict == "ok" else " ".join(verdict.split())

    def room_bytes(self) -> int:
        """Count the room on the disk, and where the file holds erased data."""
        with self.reading() as session:
            free_pages: int = session.execute(text("PRAGMA freelist_count")).scalar_one()
        return free_pages * PAGE_BYTES + shutil.disk_usage(self.path.parent).free

    def check_ready(self) -> None:
        self._check_room()
        super().check_ready()

    def keep_reserve(self) -> None:
        self._reserve.keep()

    def scrub(self) -> None:
        """Empty the write-ahead log. During a long read, the next call must do it."""
        try:
            self._checkpoint()
        except sqlite3.OperationalError as error:
            if is_disk_full(error):  # the file has to grow before the log can shrink
                with suppress(sqlite3.OperationalError), self._reserve.lent(is_needed=True):
                    self._checkpoint()

    def _checkpoint(self) -> None:
        connection = sqlite3.connect(self.path, timeout=SCRUB_TIMEOUT_S)
        with closing(connection), self._writers_turn:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _writing_in_turn(self) -> Iterator[Session]:
        if not self._writers_turn.acquire(timeout=BUSY_TIMEOUT_S):
            raise DatabaseUnavailable("The database cannot be written to: it is too busy.")
        try:
            with super().writing() as session:
                yield session
        finally:
            self._writers_turn.release()

    def _check_room(self) -> None:
        if not self._reserve.has_room_beside_it():
            raise DiskFull("The database cannot be written to: its disk is full.")

    def _begin_writing(self, session: Session) -> None:
        session.connection()  # which runs _begin

    def _try_writing(self, session: Session) -> None:
        session.execute(text("PRAGMA user_version = 0"))  # as it was, but written all the same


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
