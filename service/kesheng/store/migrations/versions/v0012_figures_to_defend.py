"""The office's figures can be defended and passed on."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _approve_old_imports()
    _add_threads()


def _add_threads() -> None:
    """Appeals and follow-ups are new, so no old row changes."""
    op.create_table(
        "threads",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("subject", sa.JSON, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("unread_by", sa.String(16)),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_threads"),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_threads_course_id"),
    )
    for name in ("course_id", "state"):
        op.create_index(f"ix_threads_{name}", "threads", [name])
    op.create_table(
        "thread_entries",
        sa.Column("thread_id", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("step", sa.String(16), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("party", sa.String(16), nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("thread_id", "position", name="pk_thread_entries"),
        sa.ForeignKeyConstraint(["thread_id"], ["threads.id"], name="fk_thread_entries_thread_id"),
    )


def _approve_old_imports() -> None:
    """The office's imports so far go on counting, so that no past total changes."""
    op.add_column("lessons", sa.Column("importer_id", sa.String))
    op.execute(
        """UPDATE lessons SET ruling = 'CLEARED'
        WHERE imported AND NOT self_reported AND ruling IS NULL"""
    )
