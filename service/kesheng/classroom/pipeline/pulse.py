"""Workers say that they live and how fast they are, so that a teacher learns how long to wait."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.errors import Unavailable
from kesheng.store import job_queries
from kesheng.store.schema import WorkerRow, random_id, utc_now

REPORT_EVERY_S = 3.0
GONE_AFTER = timedelta(seconds=15)


def keep_reporting(campus: Campus, lanes: int, stopping: threading.Event) -> None:
    worker_id = random_id()
    while not stopping.is_set():
        speed = campus.speedometer.audio_s_per_s * lanes
        pulse = WorkerRow(id=worker_id, seen_at=utc_now(), audio_s_per_s=speed)
        with suppress(Unavailable), campus.database.writing() as session:
            session.merge(pulse)
        stopping.wait(REPORT_EVERY_S)


def worker_speeds(session: Session) -> Sequence[float]:
    """Of those that are running."""
    return job_queries.worker_speeds(session, utc_now() - GONE_AFTER)


def seconds_to_catch_up(session: Session, lectures_s: float = 0) -> float | None:
    """With the waiting comments, and then this much of lectures. None if no worker is running."""
    speed = sum(worker_speeds(session))
    return (job_queries.waiting_comments_s(session) + lectures_s) / speed if speed else None
