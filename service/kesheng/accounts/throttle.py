"""Slows down the guessing of join codes and passwords, and the filling of a lesson."""

import hmac
import threading
import time
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from cachetools import TLRUCache
from sqlalchemy import case, delete
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from kesheng.accounts.tokens import secret_key
from kesheng.errors import KeshengError, Throttled
from kesheng.store.database import Database
from kesheng.store.postgres import PostgresDatabase
from kesheng.store.schema import WrongGuessRow, utc_now

ADMITTED_FOR_S = 12 * 3600  # a day's lessons
MAX_NAMES_IN_MEMORY = 1_000_000


@dataclass(frozen=True)
class Allowance:
    name: str
    failures: int
    window_s: int  # from the first failure


JOIN_CODES_FROM_AN_ADDRESS = Allowance("codes", failures=30, window_s=60)
PASSWORDS_FOR_A_USER = Allowance("user", failures=10, window_s=300)
PASSWORDS_FROM_AN_ADDRESS = Allowance("passwords", failures=100, window_s=300)
SPARE_PLACES_FOR_AN_ADDRESS = Allowance("places", failures=2000, window_s=3600)
TEST_MESSAGES_FOR_A_USER = Allowance("tests", failures=5, window_s=600)


class Throttle:
    """With PostgreSQL, all servers count failures together."""

    def __init__(self, database: Database) -> None:
        is_shared = isinstance(database, PostgresDatabase)
        self._failures = _SharedCounts(database) if is_shared else _CountsInMemory()
        # Never stored: beside a comment's row, it would tell which address sent that comment.
        self._admissions = _CountsInMemory()

    @contextmanager
    def guessing(self, allowance: Allowance, who: str) -> Iterator[None]:
        """Refuse if the allowance is spent. A block that raises counts as a failure."""
        name = f"{allowance.name}/{who}"
        if self._failures.count(name) >= allowance.failures:
            raise Throttled("Too many wrong tries. Wait a few minutes.", allowance.window_s)
        try:
            yield
        except KeshengError:
            self._failures.add(name, allowance.window_s)
            raise

    def spend(self, allowance: Allowance, who: str) -> None:
        """Count a try whatever comes of it."""
        with self.guessing(allowance, who):
            self._failures.add(f"{allowance.name}/{who}", allowance.window_s)

    def admit(self, address: str, join_code: str) -> None:
        self._admissions.add(f"{address}/{join_code}", ADMITTED_FOR_S)

    def has_admitted(self, address: str, join_code: str) -> bool:
        return self._admissions.count(f"{address}/{join_code}") > 0


def erase_expired_guesses(session: Session, now: datetime) -> None:
    session.execute(delete(WrongGuessRow).where(WrongGuessRow.expires_at <= now))


class _Count(NamedTuple):
    total: int
    ends_s: float


class _CountsInMemory:
    def __init__(self) -> None:
        self._counts: MutableMapping[str, _Count] = TLRUCache(
            MAX_NAMES_IN_MEMORY, lambda _name, count, _now: count.ends_s
        )
        self._lock = threading.Lock()

    def add(self, name: str, lifetime_s: int) -> None:
        with self._lock:
            total, ends_s = self._counts.get(name) or (0, time.monotonic() + lifetime_s)
            self._counts[name] = _Count(total + 1, ends_s)

    def count(self, name: str) -> int:
        with self._lock:
            found = self._counts.get(name)
        return found.total if found else 0


class _SharedCounts:
    def __init__(self, database: Database) -> None:
        self._database, self._secret_key = database, secret_key(database, "tallies")

    def add(self, name: str, lifetime_s: int) -> None:
        now, row = utc_now(), WrongGuessRow
        first = insert(row).values(
            key=self._key(name), count=1, expires_at=now + timedelta(seconds=lifetime_s)
        )
        has_expired = row.expires_at <= now
        another = {
            "count": case((has_expired, 1), else_=row.count + 1),
            "expires_at": case((has_expired, first.excluded.expires_at), else_=row.expires_at),
        }
        with self._database.writing() as session:
            session.execute(first.on_conflict_do_update(index_elements=["key"], set_=another))

    def count(self, name: str) -> int:
        with self._database.reading() as session:
            row = session.get(WrongGuessRow, self._key(name))
        return row.count if row and row.expires_at > utc_now() else 0

    def _key(self, name: str) -> str:
        return hmac.digest(self._secret_key, name.encode(errors="replace"), "sha256")[:16].hex()
