"""Starts everything that runs beside the pages, in `kesheng serve` and in `kesheng worker`."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from kesheng.cases import alerts
from kesheng.errors import KeshengError
from kesheng.feedback import closing as lesson_closing
from kesheng.feedback import closing_notices, rereading
from kesheng.jobs import Handler, Kind, Runner
from kesheng.lectures import cutting
from kesheng.processes import Crashed, Interrupted, in_background, in_child
from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.worker import long_jobs
from kesheng.worker.recognition import recognize_for_ever
from kesheng.worker.sweep import keep_sweeping

log = logging.getLogger(__name__)

RESTART_DELAY_S = 1.0
LANES = 2  # so that a class's file or lesson need not wait for a long or failing one
ALERT_LANES = 4  # of their own, since an outside service may keep each waiting


@contextmanager
def background_work(
    database: Database, settings: Settings, model_folder: Path | None
) -> Iterator[None]:
    """Work for the length of the block. Without a model, speech is left to other machines."""
    database.keep_reserve()
    files.move_in(database, settings)
    stopping, runner = threading.Event(), partial(Runner, database, lease_s=settings.lease_seconds)

    def in_children(long: Mapping[Kind, long_jobs.LongJob]) -> dict[Kind, Handler]:
        handler_of = partial(long_jobs.handler_of, database, settings, stopping=stopping)
        return {kind: handler_of(job) for kind, job in long.items()}

    runners = [
        runner(lesson_handlers(database, settings), lanes=LANES),
        runner(alert_handlers(database, settings), lanes=ALERT_LANES),
        runner(in_children(long_jobs.staff_jobs(settings)), lanes=LANES),
    ]
    loops: list[Callable[[threading.Event], None]] = [partial(keep_sweeping, database, settings)]
    if model_folder:
        has_room = partial(cutting.has_room_to_cut, database)
        runners.append(runner(in_children(long_jobs.CUTTING), has_room=has_room))
        loops += [partial(_keep_recognizing, settings, model_folder)] * settings.workers
    with ExitStack() as running:
        for each in runners:
            running.enter_context(closing(each))
        for loop in (*loops, *(each.keep_working for each in runners)):
            running.enter_context(in_background(loop, stopping))
        yield


def lesson_handlers(database: Database, settings: Settings) -> dict[Kind, Handler]:
    def handler(work: Callable[[Database, Settings, str], None]) -> Handler:
        return Handler(
            run=partial(work, database, settings),
            give_up=lambda _lesson_id: None,  # the sweep queues it again, and the log says why
        )

    return {
        lesson_closing.CLOSE: handler(lesson_closing.finish_closing),
        rereading.REREAD: handler(rereading.reread),
    }


def alert_handlers(database: Database, settings: Settings) -> dict[Kind, Handler]:
    senders = {alerts.ALERT: alerts.send_alert, closing_notices.NOTIFY: closing_notices.send}
    return {
        kind: Handler(partial(send, database, settings), give_up=lambda _id: None)
        for kind, send in senders.items()  # the sweep queues each again
    }


def _keep_recognizing(settings: Settings, model_folder: Path, stopping: threading.Event) -> None:
    work = partial(recognize_for_ever, settings, model_folder)
    while not stopping.is_set():
        try:
            in_child(work, is_wanted=lambda: not stopping.is_set())
        except (Crashed, Interrupted, KeshengError) as error:
            if not stopping.wait(RESTART_DELAY_S):
                log.error("A worker ended (%s). Starting another.", error)
