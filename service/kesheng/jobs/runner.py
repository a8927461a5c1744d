"""Takes jobs and runs them, with the same leases and retries on either queue."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from kesheng.jobs.job import Handler, Job, Kind
from kesheng.jobs.queues import open_queue
from kesheng.processes import Interrupted, in_background
from kesheng.store.database import Database, DatabaseUnavailable

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
RENEWALS_PER_LEASE = 5  # so that a few may be late before a living worker is taken for dead
HUNG_AFTER_S = 600  # a segment takes seconds


class Runner:
    """A runner runs the jobs that it has handlers for, as many at once as it has `lanes`.

    A dead runner's jobs are free again after `lease_s`. It takes none while `has_room` says no.
    If it `is_supervised`, its jobs may crash or hang its process, which is then started anew.
    """

    def __init__(
        self,
        database: Database,
        handlers: Mapping[Kind, Handler],
        lease_s: float,
        *,
        lanes: int = 1,
        has_room: Callable[[], bool] = lambda: True,
        is_supervised: bool = False,
    ) -> None:
        self._handlers = {kind.name: handler for kind, handler in handlers.items()}
        self.queue = open_queue(database, self._handlers)
        self._lease_s, self._lanes, self._has_room = lease_s, lanes, has_room
        self._is_supervised = is_supervised

    def keep_working(self, stopping: threading.Event) -> None:
        """Return once `stopping` is set and the running jobs have ended."""
        running: set[Future[None]] = set()
        with in_background(self._keep_leases), ThreadPoolExecutor(self._lanes) as lanes:
            while not stopping.is_set():
                if len(running) == self._lanes:
                    running = wait(running, return_when=FIRST_COMPLETED).not_done
                elif (job := self._take()) is None:
                    self.queue.has_news.wait(self.queue.poll_s)
                elif job.failed_attempts and self._is_supervised:
                    # Alone, or its crashes would use up the attempts of the jobs beside it.
                    wait(running)
                    self.run(job, stopping)
                else:
                    running.add(lanes.submit(self.run, job, stopping))

    def run(self, job: Job, stopping: threading.Event) -> None:
        """Make one attempt at a job that was taken from `queue`."""
        is_done = self._through_outages(partial(self._attempt, job, stopping), stopping)
        self._through_outages(
            partial(self.queue.finish if is_done else self.queue.retry, job), stopping
        )

    def close(self) -> None:
        self.queue.close()

    def _take(self) -> Job | None:
        self.queue.has_news.clear()
        with suppress(DatabaseUnavailable):  # the sweep reports it
            return self.queue.take() if self._has_room() else None
        return None

    def _attempt(self, job: Job, stopping: threading.Event) -> bool:
        handler = self._handlers[job.kind]
        try:
            with _watchdog() if self._is_supervised else nullcontext():
                if job.failed_attempts < MAX_ATTEMPTS:
                    handler.run(job.subject)
                else:
                    log.error("Gave up on a job after %d attempts.", job.failed_attempts)
                    handler.give_up(job.subject)
        except DatabaseUnavailable:
            raise
        except Exception as error:
            if not isinstance(error, Interrupted):
                log.exception("A job failed, and will be tried again.")
            # Or an engine that is short of memory would use up the whole queue's attempts at once.
            stopping.wait(self._lease_s)
            return False
        return True

    def _through_outages(
        self, action: Callable[[], bool | None], stopping: threading.Event
    ) -> bool | None:
        """Outlast a failure of the database, which is no fault of a job's and costs no attempt."""
        while True:
            with suppress(DatabaseUnavailable):
                return action()
            if stopping.wait(self._lease_s / 2):
                return None

    def _keep_leases(self, stopping: threading.Event) -> None:
        answering_since_s = time.monotonic()
        while not stopping.wait(self._lease_s / RENEWALS_PER_LEASE):
            try:
                self.queue.renew_leases()
                # Just after an outage every lease looks lapsed, until its holder has renewed it.
                if time.monotonic() - answering_since_s > self._lease_s:
                    self.queue.retry_stalled(self._lease_s)
            except DatabaseUnavailable:
                answering_since_s = time.monotonic()


@contextmanager
def _watchdog() -> Iterator[None]:
    def end_process() -> None:
        log.error("A job has hung for %d s. Ending its worker.", HUNG_AFTER_S)
        os._exit(1)  # native code cannot be interrupted any other way

    timer = threading.Timer(HUNG_AFTER_S, end_process)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
