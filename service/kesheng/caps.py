"""Caps on a process's memory, and what Linux says of the machine's. Elsewhere there are none."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil, inf
from pathlib import Path, PurePosixPath

if sys.platform == "linux":
    import resource


def cap_memory(memory_mb: float) -> None:
    """Allow this process only so much more than it has. The kernel then kills it before others."""
    if sys.platform == "linux":
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (_bytes_with(memory_mb),) * 2)


@contextmanager
def tighter_caps(memory_mb: float, cpu_s: float) -> Iterator[None]:
    """Give one step of a capped process less than the whole. Any other process is left alone."""
    if sys.platform != "linux" or resource.getrlimit(resource.RLIMIT_DATA)[1] < 0:
        yield
        return
    caps = {
        resource.RLIMIT_DATA: _bytes_with(memory_mb),
        resource.RLIMIT_CPU: ceil(time.process_time() + cpu_s),
    }
    former = {name: resource.getrlimit(name) for name in caps}
    for name, (_, hard) in former.items():
        with suppress(ValueError):  # the whole process has less
            resource.setrlimit(name, (caps[name], hard))
    try:
        yield
    finally:
        for name, limits in former.items():
            resource.setrlimit(name, limits)


def machine_mb() -> float:
    """A container or a systemd unit may be allowed less than the machine has."""
    group = PurePosixPath(_word("/proc/self/cgroup", "0::") or "/")
    limits = [_figure(f"/sys/fs/cgroup{each}/memory.max") for each in (group, *group.parents)]
    limits.append(1024 * _figure("/proc/meminfo", "MemTotal:"))
    return min(filter(None, limits), default=inf) / 2**20


def count_memory_kills() -> int:
    """Say how many processes the kernel has killed for lack of memory."""
    return _figure("/proc/vmstat", "oom_kill")


def _bytes_with(more_mb: float) -> int:
    return 1024 * _figure("/proc/self/status", "VmData:") + int(more_mb * 2**20)


def _figure(path: str, label: str = "") -> int:
    return int(word) if (word := _word(path, label)).isdigit() else 0


def _word(path: str, label: str) -> str:
    with suppress(OSError):
        if found := re.search(rf"(?m)^{label}\s*(\S+)", Path(path).read_text(encoding="utf-8")):
            return found[1]
    return ""
