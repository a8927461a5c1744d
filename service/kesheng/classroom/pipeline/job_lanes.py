"""Several jobs at once in one worker, which share its speech model and so its crashes."""

import threading
import time

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.jobs import attempt
from kesheng.classroom.pipeline.leases import take_next_lease
from kesheng.speech.recognizer import Recognizer
from kesheng.store import job_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import JobKind, JobRow, utc_now

REST_AFTER_FAILURE_S = 1.0
POLL_S = 0.2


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
        """Once a lane is free. None if no job is."""
        self._free.acquire()
        held = 1
        try:
            while (upcoming := self._upcoming()) and held < self._lanes_for(upcoming):
                held += self._free.acquire(timeout=POLL_S)  # meanwhile, another may take the job
            if upcoming is None:
                return None
            untried = not (upcoming.attempts or held == self._count)
            leased = take_next_lease(self._campus, list(JobKind), untried=untried)
            if leased is None:
                return None
            lanes = min(held, self._lanes_for(leased, is_leased=True))
            held -= lanes
        finally:
            self._give_back(held)

        def run() -> None:
            try:
                attempt(self._campus, self._recognizer, leased)
            finally:
                self._give_back(lanes)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _lanes_for(self, job: JobRow, *, is_leased: bool = False) -> int:
        """A job that was tried before runs alone, or its crashes would use up others' attempts.

        But cutting a lecture takes minutes, which comments cannot spend in one lane.
        """
        was_tried = job.attempts > (1 if is_leased else 0)
        return self._count if was_tried and job.kind != JobKind.CUT_LECTURE else 1

    def _upcoming(self) -> JobRow | None:
        with self._campus.database.reading() as session:
            return job_queries.next_job(session, utc_now(), list(JobKind))

    def _give_back(self, lanes: int) -> None:
        for _ in range(lanes):
            self._free.release()
