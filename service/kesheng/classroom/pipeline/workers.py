"""The service's background work: supervised recognition workers, and the sweep."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from kesheng.classroom.campus import Campus, open_campus
from kesheng.classroom.logs import configure_logging
from kesheng.classroom.pipeline.job_lanes import Lanes
from kesheng.classroom.pipeline.processes import in_background, keep_alive
from kesheng.classroom.pipeline.pulse import keep_reporting
from kesheng.classroom.sweep import keep_sweeping
from kesheng.settings import Settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import lane_count, usable_cores

WORKER_NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000


@contextmanager
def background_work(campus: Campus, model_folder: Path | None) -> Iterator[None]:
    """Without a model, only the sweep."""
    with ExitStack() as running:
        running.enter_context(in_background(partial(keep_sweeping, campus)))
        if model_folder:
            work = partial(_work, campus.settings, model_folder)
            for _ in range(campus.settings.workers):
                running.enter_context(in_background(partial(keep_alive, work)))
        yield


def _work(settings: Settings, model_folder: Path) -> None:
    configure_logging()
    _give_way_to_pages()
    cores = max(1, usable_cores() // settings.workers)
    lanes = lane_count(cores)
    recognizer = load_recognizer(model_folder, threads=cores, device=settings.device)
    with open_campus(settings) as campus:
        campus.reader()  # loaded now, and not while holding the write lock
        with in_background(partial(keep_reporting, campus, lanes)):
            Lanes(campus, recognizer, lanes).keep_working()


def _give_way_to_pages() -> None:
    """Before the engine's threads start, as on Linux each inherits its maker's priority."""
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        this_process = c_void_p(-1)
        windll.kernel32.SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(WORKER_NICENESS)
