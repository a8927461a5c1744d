"""Transactions, which mean the same on SQLite and on PostgreSQL."""

import json
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import Any

from alembic.util import CommandError
from sqlalchemy import Engine, exc, text
from sqlalchemy.orm import Session

from kesheng.errors import BadInput, Unavailable
from kesheng.store.prepared import AnySelect, Prepared
from kesheng.store.revisions import upgrade
from kesheng.store.text import storable

BUSY_TIMEOUT_S = 30
ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # or an error would log a comment's text
    "json_serializer": lambda value: storable(json.dumps(value, ensure_ascii=False)),
}


class DatabaseUnavailable(Unavailable):
    """It is down, full or busy. The message is for the IT office, and may name its host."""


class Database(ABC):
    """Every rule in `classroom` relies on two things: writers take turns, and a read is of one
    moment. `name` is safe to show."""

    def __init__(self, name: str, reading_engine: Engine, writing_engine: Engine) -> None:
        self.name = name
        self._reading_engine, self._writing_engine = reading_engine, writing_engine
        # Threads queue here, so that only one of each process waits at the database.
        self._writers_turn = threading.Lock()
        self._bulk_writers_turn = threading.Lock()
        self._prepared = cache(partial(Prepared, dialect=reading_engine.dialect))

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """One snapshot, which holds up no writer."""
        with _naming_failures("read"), Session(self._reading_engine) as session:
            yield session

    def look_up(self, query: AnySelect, **values: object) -> list[Any] | None:
        """The first row of a query that is a constant of its module."""
        engine = self._reading_engine
        try:
            with _naming_failures("read"), closing(engine.raw_connection()) as connection:
                return self._prepared(query).first(connection.cursor(), values)
        except engine.dialect.loaded_dbapi.OperationalError as error:
            raise DatabaseUnavailable(
                f"The database cannot be read: {_first_line(error)}."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, with no other writer beside it, on disk when the block ends."""
        if not self._writers_turn.acquire(timeout=BUSY_TIMEOUT_S):
            raise DatabaseUnavailable("The database cannot be written to: it is too busy.")
        try:
            with (
                _naming_failures("written to"),
                Session(self._writing_engine, expire_on_commit=False) as session,
                session.begin(),
            ):
                self._exclude_other_writers(session)
                yield session
        finally:
            self._writers_turn.release()

    @contextmanager
    def writing_in_bulk(self) -> Iterator[Session]:
        """One of a long run of transactions. Together they leave others half of the time."""
        with self._bulk_writers_turn:
            with self.writing() as session:
                started_s = time.monotonic()
                yield session
            time.sleep(time.monotonic() - started_s)

    def migrate(self) -> None:
        """All in one transaction, so that of several processes one does it and the rest wait."""
        try:
            with self.writing() as session:
                self._upgrade(session)
        except CommandError as error:
            raise BadInput(f"{self.name} was written by a newer Kesheng. Upgrade.") from error
        except exc.DatabaseError as error:
            raise BadInput(f"{self.name} cannot be opened: {_cause(error)}.") from error

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(text("SELECT version_num FROM alembic_version"))

    def may_exist(self) -> bool:
        """False where merely looking would create it."""
        return True

    def damage(self) -> str | None:
        """The first fault in its files, where they are ours to check."""
        return None

    def close(self) -> None:
        self._reading_engine.dispose()
        self._writing_engine.dispose()

    @abstractmethod
    def room_bytes(self) -> int:
        """How much more audio can be stored."""

    @abstractmethod
    def scrub(self) -> None:
        """Destroy the copies of deleted data that are within reach. Call it often."""

    @abstractmethod
    def _exclude_other_writers(self, session: Session) -> None:
        """Those of other processes, until the transaction ends."""

    def _upgrade(self, session: Session) -> None:
        upgrade(session.connection())


@contextmanager
def _naming_failures(done: str) -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError, exc.InternalError) as error:
        raise DatabaseUnavailable(f"The database cannot be {done}: {_cause(error)}.") from error
    except exc.TimeoutError as error:
        raise DatabaseUnavailable(f"The database cannot be {done}: it is too busy.") from error


def _cause(error: exc.DBAPIError) -> str:
    return _first_line(error.orig)


def _first_line(error: BaseException | None) -> str:
    """PostgreSQL's others may quote a row."""
    return str(error).partition("\n")[0].rstrip(".")
