"""Runs one task in a process of its own, where a file can cost only so much time and memory."""

import io
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from kesheng.classroom.evidence.work import Product, Task, failure, work
from kesheng.classroom.pipeline.processes import give_way_to_pages, start_child, stop_child
from kesheng.errors import BadInput, TooLarge

MAX_MINUTES = 20
MAX_MEMORY_BYTES = 4 * 2**30
ASK_EVERY_S = 2.0


def work_apart(
    task: Task, chunks: Iterable[bytes], is_wanted: Callable[[], bool]
) -> Product | None:
    """None if it was no longer wanted, or the server is stopping."""
    pipe, childs_end = multiprocessing.Pipe()
    with childs_end:
        child = start_child(partial(_serve, task, childs_end, MAX_MEMORY_BYTES))
    deadline_s = time.monotonic() + 60 * MAX_MINUTES
    try:
        for chunk in chunks:
            pipe.send_bytes(chunk)
        pipe.send_bytes(b"")
        while not pipe.poll(ASK_EVERY_S):
            if not is_wanted():
                return None
            if time.monotonic() > deadline_s:
                return failure(TooLarge(f"{task.file_name} takes too long to analyse. Split it."))
        product: Product = pipe.recv()
    except (EOFError, OSError):
        child.join()
        if child.exitcode == -signal.SIGTERM:
            return None
        return failure(
            BadInput(f"{task.file_name} could not be analysed. It may be damaged or too large.")
        )
    finally:
        stop_child(child)
        pipe.close()
    return product


def _serve(task: Task, pipe: Connection, memory_bytes: int) -> None:
    _confine(memory_bytes)
    file = io.BytesIO()  # on disk, it could outlive a server that is killed
    file.writelines(iter(pipe.recv_bytes, b""))
    pipe.send(work(task, file))


def _confine(memory_bytes: int) -> None:
    """To one core, behind students' comments."""
    threadpool_limits(1)
    give_way_to_pages()
    if sys.platform == "linux":
        import resource

        # Libraries have by now reserved room for a thread on every core.
        used_pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[5])
        limit_bytes = used_pages * resource.getpagesize() + memory_bytes
        resource.setrlimit(resource.RLIMIT_DATA, (limit_bytes, limit_bytes))
