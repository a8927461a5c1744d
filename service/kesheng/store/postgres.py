"""The database that several machines share."""

from functools import partial

from sqlalchemy import create_engine, func, make_url, select, text
from sqlalchemy.orm import Session

from kesheng.errors import BadInput
from kesheng.store.clock import clock
from kesheng.store.database import BUSY_TIMEOUT_S, ENGINE_OPTIONS, Database
from kesheng.store.schema import ChunkRow, SegmentRow

# And one that writes. Python runs one thread at a time, so more would only wait elsewhere.
READING_CONNECTIONS = 6
WRITERS_LOCK = int.from_bytes(b"kesheng")
# A writer that is silent for this long has frozen or lost its network, and must let others in.
SILENT_WRITER_S = 60
CONNECTION_OPTIONS = {
    "application_name": "kesheng",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    # Without these, a server that vanished would be waited for until the system gave up.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_TAKE_TURN = text(
    f"""SELECT set_config('lock_timeout', '{BUSY_TIMEOUT_S}s', true),
        set_config('idle_in_transaction_session_timeout', '{SILENT_WRITER_S}s', true),
        set_config('synchronous_commit', 'on', true),
        pg_advisory_xact_lock({WRITERS_LOCK}),
        clock_timestamp() AS now"""
)
_COLUMNS_IN_THE_SERVERS_ORDER = text(
    """SELECT format('ALTER TABLE %I ALTER %I TYPE %s COLLATE "C"',
        attrelid::regclass, attname, format_type(atttypid, atttypmod))
    FROM pg_attribute JOIN pg_collation ON attcollation = pg_collation.oid
    WHERE attrelid = to_regclass(:table) AND collname = 'default' AND NOT attisdropped"""
)


class PostgresDatabase(Database):
    def __init__(self, url: str, max_audio_bytes: int) -> None:
        given = make_url(url)
        address = given.set(
            drivername="postgresql+psycopg", query=CONNECTION_OPTIONS | dict(given.query)
        )
        engine = partial(
            create_engine,
            address,
            max_overflow=0,
            pool_timeout=BUSY_TIMEOUT_S,
            pool_use_lifo=True,
            pool_pre_ping=True,  # the server may have restarted
            **ENGINE_OPTIONS,
        )
        super().__init__(
            f"PostgreSQL's database {given.database}",
            engine(pool_size=READING_CONNECTIONS, isolation_level="REPEATABLE READ"),
            # A snapshot would date from before the wait for the lock, and miss the last writer.
            engine(pool_size=1, isolation_level="READ COMMITTED"),
        )
        self._max_audio_bytes = max_audio_bytes

    def room_bytes(self) -> int:
        """PostgreSQL does not tell how full its disk is, so audio has an allowance."""
        with self.reading() as session:
            waiting_bytes: int = sum(
                session.scalar(select(func.sum(func.octet_length(audio)))) or 0
                for audio in (ChunkRow.data, SegmentRow.pcm16)
            )
        return self._max_audio_bytes - waiting_bytes

    def scrub(self) -> None:
        """None is within reach. docs/scaling.md says what stays, and for how long."""

    def _exclude_other_writers(self, session: Session) -> None:
        asked_at = clock.now()
        clock.follow(session.execute(_TAKE_TURN).one().now, asked_at)

    def _upgrade(self, session: Session) -> None:
        encoding = session.scalar(text("SHOW server_encoding"))
        if encoding != "UTF8":
            raise BadInput(f"{self.name} is in {encoding}. Create it with ENCODING 'UTF8'.")
        super()._upgrade(session)
        # Text sorts by code point, as in SQLite, whatever the server's locale.
        for table in ChunkRow.metadata.tables:
            for alteration in session.scalars(_COLUMNS_IN_THE_SERVERS_ORDER, {"table": table}):
                session.execute(text(alteration))
