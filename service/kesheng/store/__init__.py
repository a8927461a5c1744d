"""The database's schema, migrations and connections. A feature keeps its own queries."""
