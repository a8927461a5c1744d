"""Jobs of any kind, staff's tasks, and lessons that keep a running tally.

No job is carried over. The rows say what is left to do, and the next start queues it.
"""

import json
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _move_turns_to_recordings()
    _replace_jobs()
    _add_tallies()
    _add_tasks()
    _requeue_analyses()
    _keep_failures_as_messages()
    op.create_table(
        "wrong_guesses",
        sa.Column("key", sa.String, nullable=False),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_wrong_guesses"),
        # So that they reach no write-ahead log, archive or replica.
        prefixes=["UNLOGGED"] if op.get_bind().dialect.name == "postgresql" else [],
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _move_turns_to_recordings() -> None:
    op.add_column("recordings", _flag("is_lecture"))
    op.add_column("recordings", sa.Column("owner_id", sa.String))
    op.add_column("recordings", sa.Column("turn", sa.Integer))
    op.execute(
        """UPDATE recordings SET
            is_lecture = EXISTS (SELECT 1 FROM lectures WHERE recording_id = recordings.id),
            owner_id = (SELECT min(owner_id) FROM jobs WHERE recording_id = recordings.id),
            turn = (SELECT min(turn) FROM jobs WHERE recording_id = recordings.id)"""
    )
    op.create_index("ix_recordings_is_lecture", "recordings", ["is_lecture", "turn"])
    op.create_index("ix_recordings_owner_id", "recordings", ["owner_id", "turn"])


def _replace_jobs() -> None:
    op.drop_table("jobs")
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("deferred_at", sa.DateTime, nullable=False),
        sa.Column("renewed_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_renewed_at", "jobs", ["renewed_at", "kind", "place"])


def _add_tallies() -> None:
    for name in ("received", "revision"):
        op.add_column("lessons", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("lessons", sa.Column("tally", sa.JSON))
    op.add_column("lessons", _flag("is_hidden"))
    hidden = sa.column("is_hidden") == sa.true()
    op.create_index(
        "ix_lessons_is_hidden",
        "lessons",
        ["is_hidden"],
        sqlite_where=hidden,
        postgresql_where=hidden,
    )
    op.execute(
        "UPDATE lessons SET received = (SELECT count(*) FROM comments WHERE lesson_id = lessons.id)"
    )
    op.add_column("comments", _flag("has_opinion"))
    is_postgres = op.get_bind().dialect.name == "postgresql"
    sentiment = "reading ->> 'sentiment'" if is_postgres else "json_extract(reading, '$.sentiment')"
    op.execute(
        f"""UPDATE comments SET has_opinion = {sentiment} != 'neutral' WHERE reading IS NOT NULL
        AND lesson_id IN (SELECT id FROM lessons WHERE state != 'CLOSED')"""
    )
    op.drop_index("ix_comments_lesson_id", "comments")
    waiting = ["lesson_id", "released", "status", "held", "has_opinion"]
    op.create_index("ix_comments_lesson_id", "comments", waiting)
    is_linked = sa.text("respondent IS NOT NULL")
    op.create_index(
        "ix_comments_respondent",
        "comments",
        ["respondent"],
        sqlite_where=is_linked,
        postgresql_where=is_linked,
    )


def _add_tasks() -> None:
    op.create_table(
        "tasks",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("staff", sa.JSON, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("outcome", sa.JSON),
        sa.Column("failure", sa.String),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tasks"),
    )
    op.create_table(
        "task_files",
        sa.Column("task_id", sa.String, nullable=False),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("task_id", name="pk_task_files"),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_task_files_task_id", ondelete="CASCADE"
        ),
    )


def _requeue_analyses() -> None:
    """A running analysis was due when its lease ended, and now that is when it is erased."""
    op.execute("ALTER TABLE analyses RENAME COLUMN attempts TO revision")
    tomorrow = datetime.now(UTC).replace(tzinfo=None) + timedelta(days=1)
    requeue = "UPDATE analyses SET stage = 'WAITING', due_at = :due_at WHERE stage = 'RUNNING'"
    op.execute(sa.text(requeue).bindparams(sa.bindparam("due_at", tomorrow, sa.DateTime)))


def _keep_failures_as_messages() -> None:
    connection = op.get_bind()
    lectures = sa.table("lectures", sa.column("id"), sa.column("failure", sa.String))
    for key, words in connection.execute(lectures.select().where(lectures.c.failure != "")).all():
        message = json.dumps({"text": words, "values": {}})
        op.execute(lectures.update().where(lectures.c.id == key).values(failure=message))
    analyses = sa.table("analyses", sa.column("id"), sa.column("outcome", sa.JSON))
    for key, outcome in connection.execute(analyses.select()).all():
        if outcome and outcome.get("failure"):
            outcome["failure"] = {"text": outcome["failure"], "values": {}}
            op.execute(analyses.update().where(analyses.c.id == key).values(outcome=outcome))
