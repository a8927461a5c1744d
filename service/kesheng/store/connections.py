"""Which database the settings name, and how it is opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.postgres import PostgresDatabase
from kesheng.store.sqlite import SqliteDatabase


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    """Create or migrate the database as need be, and close it after the block."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with database_as_it_is(settings) as database:
        database.migrate()
        yield database


def database_as_it_is(settings: Settings) -> closing[Database]:
    """Nothing is connected until it is used, and nothing is migrated."""
    if url := settings.database_url:
        max_audio_bytes = int(settings.max_waiting_audio_gb * 2**30)
        return closing(PostgresDatabase(url.get_secret_value(), max_audio_bytes))
    return closing(SqliteDatabase(settings.home / "kesheng.db"))
