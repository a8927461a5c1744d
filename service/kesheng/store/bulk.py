"""Tens of thousands of rows in one short transaction.

SQLAlchemy takes longer to prepare each row than the database takes to store it. So the rows are
packed beforehand, outside the transaction, into the one JSON value of one statement.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import (
    ARRAY,
    Column,
    ColumnDefault,
    ColumnElement,
    Dialect,
    SQLColumnExpression,
    String,
    TextClause,
    any_,
    func,
    literal,
    select,
    text,
)

from kesheng.store.schema import Row


def packed_insert(
    dialect: Dialect,
    row_class: type[Row],
    rows: Sequence[Mapping[str, object]],
    updating: Sequence[str] = (),
) -> TextClause:
    """All rows name the same columns. Where an id exists, the columns in `updating` are set."""
    table = Row.metadata.tables[row_class.__tablename__]
    given = rows[0].keys() if rows else ()
    columns = [each for each in table.columns if each.name in given or each.default is not None]
    names = [column.name for column in columns]
    by_column = [_stored_values(dialect, column, rows) for column in columns]
    records = [dict(zip(names, values, strict=True)) for values in zip(*by_column, strict=True)]
    listed = ", ".join(names)
    if dialect.name == "postgresql":
        source = f"{listed} FROM json_populate_recordset(NULL::{table.name}, CAST(:rows AS json))"
    else:
        fields = ", ".join(f"json_extract(value, '$.{name}')" for name in names)
        source = f"{fields} FROM json_each(:rows) WHERE true"
    changes = ", ".join(f"{name} = excluded.{name}" for name in updating)
    on_conflict = f"ON CONFLICT (id) DO UPDATE SET {changes}" if updating else ""
    statement = text(f"INSERT INTO {table.name} ({listed}) SELECT {source} {on_conflict}")
    return statement.bindparams(rows=json.dumps(records, ensure_ascii=False, default=str))


def is_among(
    dialect: Dialect, column: SQLColumnExpression[Any], ids: Sequence[str]
) -> ColumnElement[bool]:
    """Test for any number of ids, where a plain IN would run out of parameters."""
    if dialect.name == "postgresql":
        return column == any_(literal(list(ids), ARRAY(String)))
    return column.in_(select(func.json_each(json.dumps(ids)).table_valued("value")))


def _stored_values(
    dialect: Dialect, column: Column[Any], rows: Sequence[Mapping[str, object]]
) -> list[object]:
    def default() -> object:
        assert isinstance(column.default, ColumnDefault)
        return column.default.arg(None) if column.default.is_callable else column.default.arg

    values = (row[column.name] if column.name in row else default() for row in rows)
    convert = column.type.dialect_impl(dialect).bind_processor(dialect)
    return list(map(convert, values) if convert else values)
