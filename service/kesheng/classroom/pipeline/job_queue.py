"""Wakes an idle worker. The jobs wait in the database, so nothing here can be lost or leaked."""

import time
from typing import TYPE_CHECKING

from kesheng.classroom.redis_link import RedisLink

if TYPE_CHECKING:
    from redis import Redis

CALLS = "kesheng:calls"
MAX_CALLS = 256  # a woken lane works until nothing is left, so more would wake it in vain
POLL_S = 0.2
LISTEN_S = 1  # a lapsed lease is announced by nobody


class JobQueue:
    """Without Redis, idle workers look in the database a few times a second."""

    def __init__(self, redis: RedisLink | None) -> None:
        self._redis = redis

    def announce(self, job_count: int = 1) -> None:
        """Once the jobs' transaction has committed."""

        def call(redis: "Redis") -> None:
            commands = redis.pipeline()
            commands.lpush(CALLS, *[b""] * job_count)
            commands.ltrim(CALLS, 0, MAX_CALLS - 1)
            commands.execute()

        if self._redis and job_count:
            self._redis.attempt(call)

    def wait(self) -> None:
        """Until there may be a job."""
        link = self._redis
        if not (link and link.attempt(lambda redis: redis.brpop([CALLS], LISTEN_S) or True)):
            time.sleep(POLL_S)

    def ping(self) -> None:
        if self._redis:
            self._redis.ping()
