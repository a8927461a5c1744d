"""Counts that expire. They never reach the database, since their names hold addresses."""

import hmac
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from limits.storage import MemoryStorage

from kesheng.classroom.redis_link import RedisLink

if TYPE_CHECKING:
    from redis import Redis


class Tallies:
    """In this process's memory."""

    def __init__(self) -> None:
        self._counts = MemoryStorage()

    def add(self, name: str, lifetime_s: int) -> None:
        """The lifetime runs from the first."""
        self._counts.incr(name, lifetime_s)

    def has_reached(self, name: str, count: int) -> bool:
        return self._counts.get(name) >= count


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
