"""Reach the school's opinion model, opening the database only if the model is kept there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kesheng.cli.download_progress import watching
from kesheng.opinion.installation import ready_encoder
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school.active import active_reader
from kesheng.settings import Settings


def prepare_encoder(settings: Settings) -> None:
    """Download the encoder if need be, while the user watches and before any worker or request."""
    if settings.reader == "encoder":
        with watching() as observer:
            ready_encoder(settings, observer)


def school_reader(settings: Settings) -> OpinionReader:
    prepare_encoder(settings)
    if not settings.database_url:
        return active_reader(settings.home, settings)
    from kesheng.school_model import files  # slow to import
    from kesheng.store.connections import open_database

    with open_database(settings) as database:
        files.move_in(database, settings)
    return files.reader_in_use(settings)


@contextmanager
def changing_school(settings: Settings) -> Iterator[Path]:
    if not settings.database_url:
        yield settings.home
        return
    from kesheng.school_model import files
    from kesheng.store.connections import open_database

    with open_database(settings) as database:
        files.move_in(database, settings)
        with files.changing(database, settings) as folder:
            yield folder
