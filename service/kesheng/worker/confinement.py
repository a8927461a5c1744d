"""The start of a long job's process. It imports little, so that a small job is soon done."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from threadpoolctl import threadpool_limits

from kesheng.settings import Settings
from kesheng.store.connections import database_as_it_is
from kesheng.store.database import Database


def run_confined(
    settings: Settings, run: Callable[[Database, str], None], subject: str, memory_bytes: int
) -> None:
    """Run a job on one core, with at most this much more memory than the process has now."""
    threadpool_limits(1)
    if sys.platform == "linux":
        import resource

        # Libraries have by now reserved room for a thread on every core.
        used_pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[5])
        limit_bytes = used_pages * resource.getpagesize() + memory_bytes
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (limit_bytes, limit_bytes))
    with database_as_it_is(settings) as database:
        run(database, subject)
