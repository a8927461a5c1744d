"""How many workers recognise speech and how fast, so that a teacher learns how long to wait."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.job_schema import WorkerRow
from kesheng.store.schema import random_id, utc_now
from kesheng.store.speech_schema import RecordingRow
from kesheng.transcription.recordings import IS_WAITING_COMMENT

REPORT_EVERY_S = 3.0
GONE_AFTER = timedelta(seconds=15)  # five missed reports
MEMORY = 0.9  # the weight that earlier segments keep at each new one


class Speedometer:
    """It measures how fast one lane of this process recognises speech. Threads may share it."""

    def __init__(self) -> None:
        self._audio_s = self._work_s = 1.0  # real time, until there is something to go by
        self._lock = threading.Lock()

    @contextmanager
    def timing(self, samples: Samples) -> Iterator[None]:
        started_s = time.monotonic()
        yield
        with self._lock:
            self._work_s = MEMORY * self._work_s + time.monotonic() - started_s
            self._audio_s = MEMORY * self._audio_s + len(samples) / SAMPLE_RATE_HZ

    def keep_reporting(self, database: Database, lanes: int, stopping: threading.Event) -> None:
        worker_id = random_id()
        while not stopping.is_set():
            with self._lock:
                speed = lanes * self._audio_s / self._work_s
            with suppress(DatabaseUnavailable), database.writing() as session:
                session.merge(WorkerRow(id=worker_id, seen_at=utc_now(), audio_s_per_s=speed))
            stopping.wait(REPORT_EVERY_S)


def worker_speeds(session: Session) -> Sequence[float]:
    """Return the seconds of speech that each running worker recognises in a second."""
    return session.scalars(select(WorkerRow.audio_s_per_s).where(_is_running())).all()


def waiting_comments_s(session: Session) -> float:
    return session.scalar(select(func.sum(RecordingRow.duration_s)).where(IS_WAITING_COMMENT)) or 0


def seconds_to_catch_up(session: Session, lectures_s: float = 0) -> float | None:
    """Time the waiting comments and this much of lectures. It is None with no worker running."""
    speed = sum(worker_speeds(session))
    return (waiting_comments_s(session) + lectures_s) / speed if speed else None


def forget_stopped_workers(session: Session) -> None:
    session.execute(delete(WorkerRow).where(~_is_running()))


def _is_running() -> ColumnElement[bool]:
    """A report from the future was made before the clock was set back."""
    now = utc_now()
    return WorkerRow.seen_at.between(now - GONE_AFTER, now + GONE_AFTER)
