"""Prometheus's figures. They come from the database, so every server gives the same ones.

Each is of the whole installation: one for a lesson would tell when its students spoke.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.feedback import closing, rereading, spoken
from kesheng.lectures import cutting, hearing
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import utc_now
from kesheng.transcription.capacity import seconds_to_catch_up, waiting_comments_s, worker_speeds
from kesheng.worker.long_jobs import staff_jobs

_COMMENT_JOBS = (spoken.CUT, spoken.HEAR, spoken.READ)
_OTHER_JOBS = (cutting.OPEN, cutting.CUT, hearing.HEAR, closing.CLOSE, rereading.REREAD)


@dataclass(frozen=True)
class Backlog:
    jobs: dict[str, int]  # of each kind that has any
    retried_jobs: int
    comments: int
    comments_audio_s: float
    longest_wait_s: float
    workers: int
    audio_s_per_s: float
    catch_up_s: float


def read_backlog(session: Session) -> Backlog:
    now, queue = utc_now(), jobs.unfinished(session).c
    is_a_comments = queue.kind.in_([kind.name for kind in _COMMENT_JOBS])
    oldest = session.scalar(select(func.min(queue.deferred_at)).where(is_a_comments))
    speeds = worker_speeds(session)
    audio_s, catch_up_s = waiting_comments_s(session), seconds_to_catch_up(session)
    return Backlog(
        jobs=dict(session.execute(select(queue.kind, func.count()).group_by(queue.kind)).all()),
        retried_jobs=session.scalars(select(func.count()).where(queue.attempts > 0)).one(),
        comments=spoken.count_waiting(session),
        comments_audio_s=audio_s,
        longest_wait_s=max(0, (now - (oldest or now)).total_seconds()),
        workers=len(speeds),
        audio_s_per_s=sum(speeds),
        catch_up_s=inf if audio_s and catch_up_s is None else catch_up_s or 0,
    )


def exposition(database: Database, settings: Settings) -> bytes:
    return generate_latest(_Gauges(database, settings))


@dataclass(frozen=True)
class _Gauges(Collector):
    database: Database
    settings: Settings

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self.database.reading() as session:
            backlog = read_backlog(session)
        by_kind = GaugeMetricFamily("kesheng_jobs", "Jobs waiting or running.", labels=["kind"])
        for kind in (*_COMMENT_JOBS, *_OTHER_JOBS, *staff_jobs(self.settings)):
            by_kind.add_metric([kind.name], backlog.jobs.get(kind.name, 0))
        yield by_kind
        limit = self.settings.max_waiting_recordings
        for name, meaning, value in (
            ("retried_jobs", "Jobs on their second attempt or later.", backlog.retried_jobs),
            ("waiting_comments", "Spoken comments not yet transcribed.", backlog.comments),
            ("waiting_comments_limit", "Past this many, they are refused.", limit),
            ("waiting_audio_seconds", "The length of those comments.", backlog.comments_audio_s),
            ("longest_wait_seconds", "The age of their oldest job.", backlog.longest_wait_s),
            ("catch_up_seconds", "The estimated time to transcribe them.", backlog.catch_up_s),
            ("workers", "Recognition processes that are alive.", backlog.workers),
            ("recognition_speed", "Seconds of speech a second, in all.", backlog.audio_s_per_s),
            ("room_bytes", "How much more audio can be stored.", self.database.room_bytes()),
        ):
            yield GaugeMetricFamily(f"kesheng_{name}", meaning, value)
