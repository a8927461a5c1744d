"""Workers say that they live and how fast they are, so that a teacher learns how long to wait."""

import threading
import time
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.orm import Session

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.classroom.campus import Campus
from kesheng.errors import Unavailable
from kesheng.speech.recognizer import Recognizer, Utterance
from kesheng.store import job_queries
from kesheng.store.schema import WorkerRow, random_id, utc_now

REPORT_EVERY_S = 3.0
GONE_AFTER = timedelta(seconds=15)
MEMORY = 0.9  # the weight that earlier segments keep at each new one


class TimedRecognizer:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._audio_s = self._work_s = 1.0  # real time, until there is something to go by

    @property
    def audio_s_per_s(self) -> float:
        return self._audio_s / self._work_s

    def transcribe(self, samples: Samples) -> Utterance:
        started_s = time.monotonic()
        utterance = self._recognizer.transcribe(samples)
        self._work_s = MEMORY * self._work_s + time.monotonic() - started_s
        self._audio_s = MEMORY * self._audio_s + len(samples) / SAMPLE_RATE_HZ
        return utterance


def keep_reporting(campus: Campus, timed: TimedRecognizer, stopping: threading.Event) -> None:
    worker_id = random_id()
    while not stopping.is_set():
        pulse = WorkerRow(id=worker_id, seen_at=utc_now(), audio_s_per_s=timed.audio_s_per_s)
        with suppress(Unavailable), campus.database.writing() as session:
            session.merge(pulse)
        stopping.wait(REPORT_EVERY_S)


def seconds_to_catch_up(session: Session) -> float | None:
    """None if no worker is running."""
    speed = sum(job_queries.worker_speeds(session, utc_now() - GONE_AFTER))
    return job_queries.waiting_audio_s(session) / speed if speed else None
