"""Child processes, which keep a crash in native code away from the server."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import TypeVar

from kesheng.classroom.logs import configure_logging

log = logging.getLogger(__name__)

RESTART_DELAY_S = 1.0
POLL_S = 0.2
NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000

Result = TypeVar("Result")


def start_child(work: Callable[[], None]) -> BaseProcess:
    # Forking a process that has threads can deadlock, and Windows cannot fork at all.
    child = multiprocessing.get_context("spawn").Process(target=_run, args=(work,), daemon=True)
    child.start()
    return child


def stop_child(child: BaseProcess) -> None:
    child.kill()
    child.join()


@contextmanager
def in_background(loop: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run `loop` in a thread beside the block. It must return once its event is set."""
    stopping = threading.Event()
    thread = threading.Thread(target=loop, args=(stopping,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def keep_alive(work: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.is_set():
        child = start_child(work)
        while child.is_alive() and not stopping.is_set():
            child.join(POLL_S)
        stop_child(child)
        if not stopping.wait(RESTART_DELAY_S):
            log.error("A worker ended with exit code %s. Starting another.", child.exitcode)


def at_low_priority(work: Callable[[], Result]) -> Result:
    """In a thread of its own, which must not write to the database: on a busy machine it would
    hold the write lock for seconds, while it waited for a core."""
    with ThreadPoolExecutor(1, initializer=give_way_to_pages) as thread:
        return thread.submit(work).result()


def give_way_to_pages() -> None:
    """On Linux, for this thread and those that it starts. Elsewhere, for the whole process."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        this_process = c_void_p(-1)
        windll.kernel32.SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        niceness = max(NICENESS, os.getpriority(os.PRIO_PROCESS, 0))
        os.setpriority(os.PRIO_PROCESS, 0, niceness)


def _run(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops us
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash's dump would hold voices
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    configure_logging()
    try:
        work()
    except Exception:  # or multiprocessing would print its message, which may quote anything
        log.exception("A child process failed.")
        sys.exit(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
