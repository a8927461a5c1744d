"""One recognition process. It imports no more than it needs, as a crash starts it anew."""

import sys
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from kesheng.classroom.campus import open_campus
from kesheng.classroom.pipeline.job_lanes import Lanes
from kesheng.classroom.pipeline.processes import at_low_priority, in_background
from kesheng.classroom.pipeline.pulse import keep_reporting
from kesheng.errors import KeshengError
from kesheng.settings import Settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import lane_count, usable_cores


def work(settings: Settings, model_folder: Path) -> None:
    threadpool_limits(1, "blas")  # numpy's idle threads would spin
    cores = max(1, usable_cores() // settings.workers)
    lanes = lane_count(cores)
    try:
        with open_campus(settings) as campus:
            recognizer = at_low_priority(  # for the threads that an engine starts
                partial(load_recognizer, model_folder, threads=cores, device=settings.device)
            )
            at_low_priority(campus.reader)  # now, or the first comment would wait for it
            with in_background(partial(keep_reporting, campus, lanes)):
                Lanes(campus, recognizer, lanes).keep_working()
    except KeshengError as error:
        sys.exit(f"A worker cannot start. {error}")
