"""Alembic's entry point. Database.migrate lends it the connection of its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
