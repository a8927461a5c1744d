"""How far a batch has come: a bar in a terminal, and an occasional line in a log."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.progress import BarColumn, Progress, TextColumn

from kesheng.cli.output import notices
from kesheng.speech.batch.run import Headway
from kesheng.speech.export import clock

_LOG_EVERY_S = 30
_SOUND_FOR_AN_ESTIMATE_S = 30  # reading runs up to a segment ahead of recognition


class BatchProgress:
    def __init__(self) -> None:
        self._bar = Progress(
            BarColumn(20),
            TextColumn("{task.description}", markup=False),
            console=notices,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("")
        self._path: Path | None = None
        self._logged_s = self._updated_s = time.monotonic()
        self._worked_s = self._done_s = 0.0
        self._interrupted = False

    def interrupt(self, *_: object) -> None:
        self._interrupted = True
        raise KeyboardInterrupt

    def update(self, headway: Headway) -> None:
        if self._interrupted:  # PyAV swallows a Ctrl-C that falls while FFmpeg reads the file
            raise KeyboardInterrupt
        now_s = time.monotonic()
        if headway.done_s > self._done_s:  # finding the place to resume at is not the usual pace
            self._worked_s += now_s - self._updated_s
        self._updated_s, self._done_s = now_s, headway.done_s
        if headway.path != self._path and headway.resumed_at_s:
            notices.print(f"{headway.path}: resuming at {clock(headway.resumed_at_s)}.")
        self._path = headway.path

        line = f"{describe(headway, self._worked_s)}  {headway.path.name}"
        if notices.is_terminal:
            self._bar.update(
                self._task, description=line, completed=headway.done_s, total=headway.total_s
            )
            self._bar.start()
        elif now_s - self._logged_s >= _LOG_EVERY_S:
            self._logged_s = now_s
            notices.print(line)

    def clear(self) -> None:
        """Make way for results, until the next update."""
        if self._bar.live.is_started:
            self._bar.stop()


def describe(headway: Headway, worked_s: float) -> str:
    share = f"{headway.done_s / (headway.total_s or 1):.0%}"
    if headway.done_s < _SOUND_FOR_AN_ESTIMATE_S:
        return share
    return f"{share}, {clock(worked_s * (headway.total_s / headway.done_s - 1))} left"


@contextmanager
def show_progress() -> Iterator[BatchProgress]:
    progress = BatchProgress()
    usual_handler = signal.signal(signal.SIGINT, progress.interrupt)
    try:
        yield progress
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        progress.clear()
