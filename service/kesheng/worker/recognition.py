"""One recognition process. It imports no more than it needs, as a crash starts it anew."""

import threading
from contextlib import closing
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from kesheng.errors import BadInput
from kesheng.feedback import spoken
from kesheng.jobs import Handler, Kind, Runner
from kesheng.lectures import cutting, hearing
from kesheng.processes import at_low_priority, in_background
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.speech.lanes import lane_count, usable_cores
from kesheng.speech.recognizer import Recognizer
from kesheng.store.connections import database_as_it_is
from kesheng.store.database import Database
from kesheng.transcription.capacity import Speedometer
from kesheng.transcription.vocabulary import load_engine


def recognize_for_ever(settings: Settings, model_folder: Path) -> None:
    threadpool_limits(1, "blas")  # numpy's idle threads would spin
    cores = max(1, usable_cores() // settings.workers)
    lanes, speedometer = lane_count(cores), Speedometer()
    load = partial(load_engine, settings, model_folder, None, cores)
    engine = at_low_priority(load)  # for the threads that an engine starts
    at_low_priority(partial(reader_in_use, settings))  # now, or the first comment would wait
    with database_as_it_is(settings) as database:
        handlers = speech_handlers(database, settings, engine, speedometer)
        runner = Runner(database, handlers, settings.lease_seconds, lanes=lanes, is_supervised=True)
        with closing(runner), in_background(partial(speedometer.keep_reporting, database, lanes)):
            runner.keep_working(threading.Event())


def speech_handlers(
    database: Database, settings: Settings, engine: Recognizer, speedometer: Speedometer
) -> dict[Kind, Handler]:
    hear_comment = partial(spoken.hear, database, settings, engine, speedometer)
    fail_comment = partial(spoken.fail, database, settings)
    unreadable = BadInput("The recording could not be read. It may be damaged.")
    return {
        spoken.CUT: Handler(partial(spoken.cut, database), fail_comment),
        spoken.HEAR: Handler(hear_comment, fail_comment),
        spoken.READ: Handler(partial(spoken.read, database, settings), fail_comment),
        cutting.OPEN: Handler(
            partial(cutting.open_lecture, database),
            partial(cutting.fail, database, error=unreadable),
        ),
        hearing.HEAR: Handler(
            partial(hearing.hear, database, settings, engine, speedometer),
            partial(hearing.record_passage, database),
        ),
    }
