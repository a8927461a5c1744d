"""The school's opinion model, for commands that need no database unless it is kept in one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school import active_reader
from kesheng.settings import Settings


def school_reader(settings: Settings) -> OpinionReader:
    if not settings.database_url:
        return active_reader(settings.home)
    from kesheng.classroom.campus import open_campus  # slow to import

    with open_campus(settings) as campus:
        return campus.reader()


@contextmanager
def changing_school(settings: Settings) -> Iterator[Path]:
    if not settings.database_url:
        yield settings.home
        return
    from kesheng.classroom.campus import open_campus

    with open_campus(settings) as campus, campus.school_files.changing() as folder:
        yield folder
