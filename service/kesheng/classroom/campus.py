"""One installation: its settings and the resources that every use case shares."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from kesheng.classroom.pipeline.audio_check import AudioChecker
from kesheng.classroom.pipeline.job_queue import JobQueue
from kesheng.classroom.pipeline.speedometer import Speedometer
from kesheng.classroom.redis_link import RedisLink
from kesheng.classroom.school_files import SchoolFiles
from kesheng.classroom.tallies import SharedTallies, Tallies
from kesheng.classroom.throttle import Throttle
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school import active_reader
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.postgres import PostgresDatabase
from kesheng.store.secret_queries import secret_key
from kesheng.store.sqlite import SqliteDatabase


@dataclass(frozen=True)
class Campus:
    settings: Settings
    database: Database
    queue: JobQueue
    audio_checker: AudioChecker
    throttle: Throttle
    school_files: SchoolFiles
    speedometer: Speedometer = field(default_factory=Speedometer)

    def reader(self) -> OpinionReader:
        """The opinion model in use now, which training may replace at any moment.

        Loading and reading are slow, so neither is done in a write transaction: ask before it.
        """
        return active_reader(self.school_files.folder, self.settings)


@contextmanager
def open_campus(settings: Settings) -> Iterator[Campus]:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as resources:
        database = resources.enter_context(closing(open_database(settings)))
        database.migrate()
        school_files = SchoolFiles(database, settings.home, bool(settings.database_url))
        school_files.move_in()
        redis, tallies = None, Tallies()
        if url := settings.queue_url:
            redis = resources.enter_context(closing(RedisLink(url.get_secret_value())))
            tallies = SharedTallies(redis, partial(secret_key, database, "tallies"))
        audio_checker = resources.enter_context(closing(AudioChecker()))
        yield Campus(
            settings, database, JobQueue(redis), audio_checker, Throttle(tallies), school_files
        )


def open_database(settings: Settings) -> Database:
    """Not yet connected or migrated."""
    if url := settings.database_url:
        return PostgresDatabase(url.get_secret_value(), int(settings.max_waiting_audio_gb * 2**30))
    return SqliteDatabase(settings.home / "kesheng.db")
