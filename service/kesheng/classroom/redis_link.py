"""Redis, which makes several machines quicker to act together, and which all can do without."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from kesheng.errors import Unavailable

if TYPE_CHECKING:
    from redis import Redis

log = logging.getLogger(__name__)

TIMEOUT_S = 2.0
REST_AFTER_FAILURE_S = 5.0

Answer = TypeVar("Answer")


class RedisLink:
    def __init__(self, url: str) -> None:
        # Slow to import, and one machine has no use for it.
        from redis import Redis, RedisError
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._redis = Redis.from_url(
            url,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
            max_connections=2**10,
            protocol=2,
        )
        self._failure = RedisError
        self._resting_until_s = 0.0

    def attempt(self, command: "Callable[[Redis], Answer]") -> Answer | None:
        """None if Redis is away. It is then left alone for a while, so that few requests wait."""
        if time.monotonic() < self._resting_until_s:
            return None
        try:
            answer = command(self._redis)
        except self._failure as error:
            if not self._resting_until_s:
                log.warning("Redis does not answer, and work goes on without it: %s", error)
            self._resting_until_s = time.monotonic() + REST_AFTER_FAILURE_S
            return None
        self._resting_until_s = 0.0
        return answer

    def ping(self) -> None:
        try:
            self._redis.ping()
        except self._failure as error:
            raise Unavailable(f"Redis does not answer: {error}") from None

    def close(self) -> None:
        self._redis.close()
