"""Counts that expire. They never reach the database, since their names hold addresses."""

import hmac
import threading
import time
from collections.abc import Callable, MutableMapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cachetools import TLRUCache

from kesheng.classroom.redis_link import RedisLink

if TYPE_CHECKING:
    from redis import Redis


MAX_NAMES = 1_000_000


class _Tally(NamedTuple):
    total: int
    ends_s: float


class Tallies:
    """In this process's memory."""

    def __init__(self) -> None:
        self._counts: MutableMapping[str, _Tally] = TLRUCache(
            MAX_NAMES, lambda _name, tally, _now: tally.ends_s
        )
        self._lock = threading.Lock()

    def add(self, name: str, lifetime_s: int) -> None:
        """The lifetime runs from the first."""
        with self._lock:
            total, ends_s = self._counts.get(name) or (0, time.monotonic() + lifetime_s)
            self._counts[name] = _Tally(total + 1, ends_s)

    def has_reached(self, name: str, count: int) -> bool:
        with self._lock:
            tally = self._counts.get(name)
        return tally is not None and tally.total >= count


class SharedTallies(Tallies):
    """In Redis too, under keyed hashes. While it is away, each server goes by its own counts."""

    def __init__(self, redis: RedisLink, secret_key: Callable[[], bytes]) -> None:
        super().__init__()
        self._redis, self._secret_key = redis, cache(secret_key)

    def add(self, name: str, lifetime_s: int) -> None:
        super().add(name, lifetime_s)
        key = self._key(name)

        def count(redis: "Redis") -> None:
            commands = redis.pipeline()
            commands.set(key, 0, ex=lifetime_s, nx=True)
            commands.incr(key)
            commands.execute()

        self._redis.attempt(count)

    def has_reached(self, name: str, count: int) -> bool:
        if super().has_reached(name, count):
            return True
        key = self._key(name)
        return int(self._redis.attempt(lambda redis: redis.get(key)) or 0) >= count

    def _key(self, name: str) -> str:
        digest = hmac.digest(self._secret_key(), name.encode(errors="replace"), "sha256")
        return f"kesheng:tally:{digest[:16].hex()}"
