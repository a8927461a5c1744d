"""Several jobs at once in one worker, which share its speech model and so its crashes."""

import logging
import threading
import time

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.jobs import run_leased
from kesheng.classroom.pipeline.leases import take_next_lease
from kesheng.speech.recognizer import Recognizer
from kesheng.store import job_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import JobKind, utc_now

log = logging.getLogger(__name__)

REST_AFTER_FAILURE_S = 1.0


class Lanes:
    def __init__(self, campus: Campus, recognizer: Recognizer, count: int) -> None:
        self._campus, self._recognizer, self._count = campus, recognizer, count
        self._free = threading.Semaphore(count)

    def keep_working(self) -> None:
        """Until the process ends."""
        while True:
            try:
                if not self.start_next():
                    self._campus.queue.wait()
            except DatabaseUnavailable:  # the sweep reports it
                time.sleep(REST_AFTER_FAILURE_S)

    def start_next(self) -> threading.Thread | None:
        """Once a lane is free. None if no job is.

        A job that was tried before runs alone, or its crashes would use up others' attempts.
        """
        held = self._take(1)
        try:
            with self._campus.database.reading() as session:
                upcoming = job_queries.next_job(session, utc_now(), list(JobKind))
            if upcoming is None:
                return None
            if upcoming.attempts:
                held += self._take(self._count - 1)
            leased = take_next_lease(self._campus, list(JobKind), untried=held < self._count)
            if leased is None:
                return None
            lanes, held = held, 0
        finally:
            self._give_back(held)

        def run() -> None:
            try:
                run_leased(self._campus, self._recognizer, leased)
            except Exception:
                log.exception("A job failed, and will be tried again.")
            finally:
                self._give_back(lanes)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _take(self, lanes: int) -> int:
        return sum(self._free.acquire() for _ in range(lanes))

    def _give_back(self, lanes: int) -> None:
        for _ in range(lanes):
            self._free.release()
