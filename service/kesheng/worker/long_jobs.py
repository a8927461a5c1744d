"""Jobs that take minutes. Each has a process of its own, and so limits on its time and memory.

In the server's process they would also slow every request, as Python runs one thread at a time.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from kesheng.accounts import invitations, tasks
from kesheng.analyses import job as analyses
from kesheng.analyses import screening
from kesheng.caps import count_memory_kills, machine_mb
from kesheng.courses import roster_import, timetable_history, timetable_import
from kesheng.errors import BadInput, KeshengError, TooLarge, Unavailable
from kesheng.feedback import import_job, imports, term_rereading
from kesheng.jobs import Handler, Kind
from kesheng.lectures import cutting
from kesheng.processes import Crashed, Interrupted, in_child
from kesheng.school_model import training
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.worker.confinement import run_confined

MAX_MEMORY_MB = 4096
ANALYSIS_SHARE = 1 / 3  # of the machine's memory, so that two at once leave the server a third


class LongJob(NamedTuple):
    """A long job's functions take the database and the subject's id."""

    run: Callable[[Database, str], None]
    fail: Callable[[Database, str, KeshengError], None]
    max_minutes: float = 60
    max_memory_mb: float = MAX_MEMORY_MB
    is_wanted: Callable[[Database, str], bool] = lambda _database, _subject: True
    libraries: tuple[str, ...] = ()  # native ones, which the job would import only as it runs


CUTTING = {cutting.CUT: LongJob(cutting.cut_lecture, cutting.fail)}


def staff_jobs(settings: Settings) -> dict[Kind, LongJob]:
    def task(work: Callable[[tasks.Task], None], **limits: Any) -> LongJob:
        return LongJob(partial(tasks.perform, work), tasks.fail, **limits)

    return {
        imports.IMPORT: task(partial(import_job.import_comments, settings=settings)),
        timetable_import.IMPORT: task(
            timetable_import.import_timetable, max_minutes=5, max_memory_mb=512
        ),
        roster_import.IMPORT: task(
            partial(roster_import.import_rosters, settings=settings),
            max_minutes=5,
            max_memory_mb=1024,
        ),
        timetable_history.UNDO: task(timetable_history.undo, max_minutes=5, max_memory_mb=512),
        invitations.INVITE: task(invitations.invite_newcomers),
        training.TRAIN: task(partial(training.train, settings=settings)),
        analyses.ANALYZE: LongJob(
            partial(analyses.analyze, settings=settings),
            partial(analyses.fail, settings=settings),
            max_minutes=20,
            max_memory_mb=min(MAX_MEMORY_MB, ANALYSIS_SHARE * machine_mb()),
            is_wanted=analyses.is_wanted,
            libraries=("scipy.stats", "sklearn.cluster", "sklearn.neural_network"),
        ),
        screening.SCREEN: LongJob(partial(screening.screen, settings=settings), screening.put_off),
        term_rereading.REREAD_TERM: LongJob(
            partial(term_rereading.work, settings=settings), term_rereading.put_off
        ),
    }


def handler_of(
    database: Database, settings: Settings, job: LongJob, stopping: threading.Event
) -> Handler:
    """Run the job in a child process, which is killed once `stopping` is set."""

    def run(subject: str) -> None:
        memory_kills = count_memory_kills()
        try:
            in_child(
                partial(run_confined, settings, job.run, subject, job.max_memory_mb, job.libraries),
                timeout_s=60 * job.max_minutes,
                is_wanted=lambda: not stopping.is_set() and job.is_wanted(database, subject),
            )
        except TimeoutError:
            job.fail(database, subject, TooLarge("The file takes too long to work on. Split it."))
        except Crashed:
            job.fail(database, subject, damaged)
        except Interrupted:
            if count_memory_kills() > memory_kills and not stopping.is_set():
                job.fail(database, subject, damaged)  # a retry would starve the machine again
            elif job.is_wanted(database, subject):
                raise

    damaged = BadInput("The file could not be read. It may be damaged or too large.")
    stopped = Unavailable("The server stopped each time that it worked on this file.")
    return Handler(run, lambda subject: job.fail(database, subject, stopped))
