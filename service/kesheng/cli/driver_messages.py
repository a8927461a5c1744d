"""Keep the sound driver's own messages off the terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path


@contextmanager
def driver_messages_hidden() -> Iterator[None]:
    """Silence PortAudio on Linux, where it overwrites the status line and strands a caption."""
    if sys.platform != "linux" or not sys.stderr.isatty():
        yield
        return
    descriptor = sys.stderr.fileno()
    with (
        os.fdopen(os.dup(descriptor), "w", buffering=1, encoding="utf-8") as terminal,
        Path(os.devnull).open("wb") as nowhere,
        redirect_stderr(terminal),
    ):
        os.dup2(nowhere.fileno(), descriptor)
        try:
            yield
        finally:
            os.dup2(terminal.fileno(), descriptor)
