"""Child processes, which keep a crash in native code away from the server."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

log = logging.getLogger(__name__)

RESTART_DELAY_S = 1.0
POLL_S = 0.2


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


def _run(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops us
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash's dump would hold voices
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    work()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
