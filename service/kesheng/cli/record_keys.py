"""Read the talk key, without waiting and without showing it."""

import os
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from queue import SimpleQueue

CountPresses = Callable[[], int]  # since the last call

_TALK_KEYS = (b" ", b"\r", b"\n")


def talk_key() -> AbstractContextManager[CountPresses]:
    """Count presses of Space or Enter or, without a terminal, lines of standard input."""
    return _keyboard() if sys.stdin.isatty() else _lines()


def has_talk_key() -> bool:
    """A service's standard input is mostly the null device, from which no press ever comes."""
    if sys.stdin is None:
        return False
    return sys.stdin.isatty() or not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)


@contextmanager
def _lines() -> Iterator[CountPresses]:
    presses: SimpleQueue[int] = SimpleQueue()

    def read() -> None:
        # Unbuffered: Python cannot exit while a thread holds the lock of sys.stdin.
        while data := os.read(sys.stdin.fileno(), 1024):
            presses.put(data.count(b"\n"))

    threading.Thread(target=read, daemon=True).start()
    yield lambda: sum(presses.get() for _ in range(presses.qsize()))


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _keyboard() -> Iterator[CountPresses]:
        yield lambda: sum(msvcrt.getch() in _TALK_KEYS for _ in iter(msvcrt.kbhit, False))

else:
    import select
    import termios
    import tty

    @contextmanager
    def _keyboard() -> Iterator[CountPresses]:
        terminal = sys.stdin.fileno()

        def count_presses() -> int:
            readable, _, _ = select.select([terminal], [], [], 0)
            return sum(map(os.read(terminal, 1024).count, _TALK_KEYS)) if readable else 0

        usual_mode = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield count_presses
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, usual_mode)
