"""The office's figures can be defended and passed on."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _approve_old_imports()
    _pin_terms()
    _add_threads()
    _count_faults()
    # Lessons so far keep their sizes, so that no past rank changes.
    awaits = sa.Column(
        "awaits_official_size", sa.Boolean, nullable=False, server_default=sa.false()
    )
    op.add_column("lessons", awaits)


def _pin_terms() -> None:
    """Each term is compared under the model that scored most of its lessons.

    No copy of that model was kept, so newer lessons wait until the office has the term reread.
    """
    pins = op.create_table(
        "term_models",
        sa.Column("term", sa.String, nullable=False),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("next_version", sa.String),
        sa.Column("stage", sa.String(16)),
        sa.Column("switched_at", sa.DateTime),
        sa.PrimaryKeyConstraint("term", name="pk_term_models"),
    )
    op.create_table(
        "kept_models",
        sa.Column("version", sa.String, nullable=False),
        sa.Column("aspects", sa.String),
        sa.Column("archive", sa.LargeBinary),
        sa.PrimaryKeyConstraint("version", name="pk_kept_models"),
    )
    op.add_column("lessons", sa.Column("reread_by", sa.String))
    op.add_column("lessons", sa.Column("second_snapshot", sa.JSON))
    op.add_column("comments", sa.Column("asks", sa.String))
    op.add_column("comments", sa.Column("second_reading", sa.JSON))
    is_postgres = op.get_bind().dialect.name == "postgresql"
    version = (
        "snapshot ->> 'model_version'"
        if is_postgres
        else "json_extract(snapshot, '$.model_version')"
    )
    least_first = sa.text(
        f"SELECT term, {version} FROM lessons JOIN courses ON courses.id = course_id "
        f"WHERE state = 'CLOSED' AND {version} != '' "
        "AND NOT (is_trial OR self_reported OR is_hidden) "
        "GROUP BY 1, 2 ORDER BY count(*), max(opened_at)"
    )
    most: dict[str, str] = dict(op.get_bind().execute(least_first).all())
    op.bulk_insert(pins, [{"term": term, "version": each} for term, each in most.items()])
    op.execute("UPDATE courses SET standing = NULL")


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


def _count_faults() -> None:
    """No course has a room yet. A closed lesson keeps its snapshot, which lists no faults."""
    op.add_column("courses", sa.Column("room", sa.String, nullable=False, server_default=""))
    op.execute("UPDATE lessons SET tally = NULL")
