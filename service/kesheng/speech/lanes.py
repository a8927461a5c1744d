"""Recognise several segments at once. A core for each is faster than all cores on one."""

import ctypes
import os
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count

# Lanes share a model's weights, but each needs its own working memory.
MAX_LANES = 4
_ITEMS_AHEAD_PER_LANE = 2  # so that one slow segment leaves no lane idle
_M_ARENA_MAX = -8  # from glibc's malloc.h

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def usable_cores() -> int:
    """Count the cores within this process's affinity and its container's quota."""
    return int(cpu_count())


def lane_count(cores: int | None = None) -> int:
    return min(cores or usable_cores(), MAX_LANES)


def share_freed_memory() -> None:
    """Stop each thread hoarding what it frees, so that lanes reuse what loading a model took."""
    os.environ.setdefault("MKL_DISABLE_FAST_MM", "1")
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def in_lanes(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map `work` over the items on several threads, in order, reading only a few items ahead."""
    lanes = ThreadPoolExecutor(lane_count())
    started: deque[Future[Result]] = deque()
    try:
        for item in items:
            started.append(lanes.submit(work, item))
            while started and (
                started[0].done() or len(started) > lane_count() * _ITEMS_AHEAD_PER_LANE
            ):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        lanes.shutdown(cancel_futures=True)
