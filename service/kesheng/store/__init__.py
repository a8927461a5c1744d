"""The database: schema, migrations and queries."""

# Imported here, so that `Row.metadata` always lists every table.
from kesheng.store import analysis_schema, schema

__all__ = ["analysis_schema", "schema"]
