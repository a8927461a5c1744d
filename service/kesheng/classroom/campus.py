"""One installation: its settings and the resources that every use case shares."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from filelock import FileLock

from kesheng.classroom.pipeline.audio_check import AudioChecker
from kesheng.classroom.pipeline.job_queue import JobQueue
from kesheng.classroom.pipeline.speedometer import Speedometer
from kesheng.classroom.throttle import Throttle
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school import active_reader
from kesheng.settings import Settings
from kesheng.store.database import Database


@dataclass(frozen=True)
class Campus:
    settings: Settings
    database: Database
    queue: JobQueue
    audio_checker: AudioChecker
    throttle: Throttle = field(default_factory=Throttle)
    speedometer: Speedometer = field(default_factory=Speedometer)

    def reader(self) -> OpinionReader:
        """The opinion model in use now, which training may replace at any moment."""
        return active_reader(self.settings.home)


@contextmanager
def open_campus(settings: Settings) -> Iterator[Campus]:
    home = settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as resources:
        # SQLite does not wait its turn to switch a new file to WAL mode.
        with FileLock(home / "start.lock"):
            database_path = home / "kesheng.db"
            if not database_path.exists():
                database_path.touch(mode=0o600)  # the folder may be someone's own, open to all
            database = resources.enter_context(closing(Database(database_path)))
            database.migrate()
            queue = resources.enter_context(closing(JobQueue(home / "queue.db")))
        yield Campus(settings, database, queue, resources.enter_context(closing(AudioChecker())))
