"""Prometheus's figures. They come from the database, so every server gives the same ones.

Each is of the whole installation: one for a lesson would tell when its students spoke.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.pulse import seconds_to_catch_up, worker_speeds
from kesheng.errors import Unavailable
from kesheng.store import job_queries
from kesheng.store.schema import COMMENT_JOBS, JobKind, JobRow, utc_now


@dataclass(frozen=True)
class Backlog:
    jobs: dict[JobKind, int]
    retried_jobs: int
    comments: int
    comments_audio_s: float
    longest_wait_s: float
    workers: int
    audio_s_per_s: float
    catch_up_s: float


def read_backlog(session: Session) -> Backlog:
    now = utc_now()
    by_kind = session.execute(select(JobRow.kind, func.count()).group_by(JobRow.kind))
    oldest = session.scalar(select(func.min(JobRow.free_at)).where(JobRow.kind.in_(COMMENT_JOBS)))
    speeds = worker_speeds(session)
    audio_s, catch_up_s = job_queries.waiting_comments_s(session), seconds_to_catch_up(session)
    return Backlog(
        jobs=dict.fromkeys(JobKind, 0) | {JobKind(kind): count for kind, count in by_kind},
        retried_jobs=session.scalars(select(func.count()).where(JobRow.attempts > 1)).one(),
        comments=job_queries.count_waiting_comments(session),
        comments_audio_s=audio_s,
        longest_wait_s=max(0, (now - (oldest or now)).total_seconds()),
        workers=len(speeds),
        audio_s_per_s=sum(speeds),
        catch_up_s=inf if audio_s and catch_up_s is None else catch_up_s or 0,
    )


def exposition(campus: Campus) -> bytes:
    return generate_latest(_Gauges(campus))


@dataclass(frozen=True)
class _Gauges(Collector):
    campus: Campus

    def collect(self) -> Iterator[GaugeMetricFamily]:
        campus = self.campus
        with campus.database.reading() as session:
            backlog = read_backlog(session)
        jobs = GaugeMetricFamily("kesheng_jobs", "Jobs waiting or running.", labels=["kind"])
        for kind, count in backlog.jobs.items():
            jobs.add_metric([kind.name.lower()], count)
        yield jobs
        limit = campus.settings.max_waiting_recordings
        for name, meaning, value in (
            ("retried_jobs", "Jobs on their second attempt or later.", backlog.retried_jobs),
            ("waiting_comments", "Spoken comments not yet transcribed.", backlog.comments),
            ("waiting_comments_limit", "Past this many, they are refused.", limit),
            ("waiting_audio_seconds", "The length of those comments.", backlog.comments_audio_s),
            ("longest_wait_seconds", "The age of their oldest free job.", backlog.longest_wait_s),
            ("catch_up_seconds", "The estimated time to transcribe them.", backlog.catch_up_s),
            ("workers", "Recognition processes that are alive.", backlog.workers),
            ("recognition_speed", "Seconds of speech a second, in all.", backlog.audio_s_per_s),
            ("room_bytes", "How much more audio can be stored.", campus.database.room_bytes()),
            ("queue_up", "0 while Redis does not answer.", self._queue_answers()),
        ):
            yield GaugeMetricFamily(f"kesheng_{name}", meaning, value)

    def _queue_answers(self) -> bool:
        with suppress(Unavailable):
            self.campus.queue.ping()
            return True
        return False
