"""Several jobs at once in one worker, which share its speech model and so its crashes."""

import threading

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.jobs import run_job
from kesheng.speech.recognizer import Recognizer
from kesheng.store.schema import JobRow


class Lanes:
    def __init__(self, campus: Campus, recognizer: Recognizer, count: int) -> None:
        self._campus, self._recognizer, self._count = campus, recognizer, count
        self._free = threading.Semaphore(count)
        self._taking = threading.Lock()

    def run(self, job_id: str) -> None:
        """A job that was tried before runs alone, or its crashes would use up others' attempts."""
        with self._campus.database.reading() as session:
            job = session.get(JobRow, job_id)
        needed = self._count if job and job.attempts else 1
        with self._taking:
            for _ in range(needed):
                self._free.acquire()
        try:
            run_job(self._campus, self._recognizer, job_id)
        finally:
            self._free.release(needed)
