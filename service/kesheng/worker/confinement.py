"""The start of a long job's process. It imports little, so that a small job is soon done."""

from collections.abc import Callable, Iterable
from importlib import import_module

from threadpoolctl import threadpool_limits

from kesheng.caps import cap_memory
from kesheng.settings import Settings
from kesheng.store.connections import database_as_it_is
from kesheng.store.database import Database


def run_confined(
    settings: Settings,
    run: Callable[[Database, str], None],
    subject: str,
    memory_mb: float,
    libraries: Iterable[str],
) -> None:
    """Run a job on one core, with at most this much more memory than the process has now."""
    for name in libraries:  # a later one would escape the limit, or hang for lack of memory
        import_module(name)
    threadpool_limits(1)
    cap_memory(memory_mb)  # libraries have by now reserved room for a thread on every core
    with database_as_it_is(settings) as database:
        run(database, subject)
