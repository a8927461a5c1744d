"""Any table, at any revision and on either database, to and from lines of JSON.

Tables are read from the database's own description, so a new one needs no line here.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, MetaData, Table, func, insert, select

from kesheng.store import (  # noqa: F401  (for `Row`)
    analysis_schema,
    case_schema,
    course_schema,
    job_schema,
    model_schema,
    notice_schema,
    observation_schema,
    question_schema,
    reply_schema,
    room_schema,
    roster_schema,
    schedule_schema,
    speech_schema,
    survey_schema,
    thread_schema,
    timetable_schema,
)
from kesheng.store.schema import Row

ROWS_AT_A_TIME = 32  # one may hold a megabyte
BYTES_AT_A_TIME = 4 * 2**20
_DECODERS: dict[type, Callable[[str], object]] = {
    bytes: b64decode,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
}


def our_tables(connection: Connection) -> list[Table]:
    """List them parents first. Another program's tables in the same database are left alone."""
    found = MetaData()
    found.reflect(connection)
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type.none_as_null = bool(column.nullable)
    return with_dependants(found.sorted_tables, Row.metadata.tables)


def with_dependants(tables: Iterable[Table], names: Collection[str]) -> list[Table]:
    """Of tables that come parents first, keep those named and all whose rows need theirs."""
    chosen: list[Table] = []
    for table in tables:
        needed = {key.column.table for key in table.foreign_keys if not key.parent.nullable}
        if table.name in names or not needed.isdisjoint(chosen):
            chosen.append(table)
    return chosen


def rows_of(
    connection: Connection, table: Table, without: Collection[str], *conditions: ColumnElement[bool]
) -> Iterator[Any]:
    """Sort by key, because a database keeps rows in the order in which they came."""
    columns = [column for column in table.columns if column.name not in without]
    query = select(*columns).where(*conditions).order_by(*table.primary_key)
    return iter(connection.execute(query.execution_options(yield_per=ROWS_AT_A_TIME)).mappings())


def as_line(row: Mapping[str, object]) -> bytes:
    return json.dumps(dict(row), ensure_ascii=False, default=_encode).encode() + b"\n"


def load(connection: Connection, table: Table, lines: Iterable[bytes]) -> None:
    decoders = {
        column.name: decode
        for column in table.columns
        if (decode := _DECODERS.get(column.type.python_type))
    }
    for batch in _batches(lines):
        rows = [json.loads(line) for line in batch]
        for row in rows:
            row |= {
                name: decode(row[name])
                for name, decode in decoders.items()
                if row.get(name) is not None
            }
        connection.execute(insert(table), rows)
    counter = table.autoincrement_column
    if counter is not None and connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        connection.execute(select(func.setval(sequence, func.max(counter))))


def has_rows(connection: Connection, table: Table) -> bool:
    return connection.execute(select(*table.primary_key).limit(1)).first() is not None


def drop_all(connection: Connection) -> None:
    for table in reversed(our_tables(connection)):
        table.drop(connection)
    connection.exec_driver_sql("DROP TABLE IF EXISTS alembic_version")


def _encode(value: bytes | date) -> str:
    return b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size_bytes = [], 0
    for line in lines:
        batch.append(line)
        size_bytes += len(line)
        if size_bytes >= BYTES_AT_A_TIME:
            yield batch
            batch, size_bytes = [], 0
    if batch:
        yield batch
