"""Tokens, lessons, comments, and recordings with their jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
    )
    op.create_table(
        "lessons",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("course", sa.String, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("class_size", sa.Integer),
        sa.Column("join_code", sa.String, nullable=False),
        sa.Column("receipt_key", sa.LargeBinary, nullable=False),
        sa.Column("min_group", sa.Integer, nullable=False),
        sa.Column("state", sa.String(16), nullable=False, index=True),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.Column("closes_at", sa.DateTime, nullable=False),
        sa.Column("snapshot", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_lessons"),
        sa.UniqueConstraint("join_code", name="uq_lessons_join_code"),
    )
    op.create_table(
        "comments",
        sa.Column("receipt_digest", sa.String, nullable=False),
        sa.Column("lesson_id", sa.String, nullable=False),
        sa.Column("respondent", sa.String),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("held", sa.Boolean, nullable=False),
        sa.Column("held_until", sa.DateTime, index=True),
        sa.Column("released", sa.Boolean, nullable=False),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("reading", sa.JSON),
        sa.PrimaryKeyConstraint("receipt_digest", name="pk_comments"),
        sa.ForeignKeyConstraint(["lesson_id"], ["lessons.id"], name="fk_comments_lesson_id"),
        sa.Index("ix_comments_lesson_id", "lesson_id", "status", "held"),
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("receipt_digest", sa.String),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_recordings"),
        sa.UniqueConstraint("receipt_digest", name="uq_recordings_receipt_digest"),
        sa.ForeignKeyConstraint(
            ["receipt_digest"], ["comments.receipt_digest"], name="fk_recordings_receipt_digest"
        ),
    )
    op.create_table(
        "chunks",
        sa.Column("recording_id", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("recording_id", "position", name="pk_chunks"),
        _goes_with("recordings.id", "chunks", "recording_id"),
    )
    op.create_table(
        "segments",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("recording_id", sa.String, nullable=False, index=True),
        sa.Column("start_s", sa.Double, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("pcm16", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_segments"),
        _goes_with("recordings.id", "segments", "recording_id"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("recording_id", sa.String, nullable=False, index=True),
        sa.Column("segment_id", sa.String, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("free_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        _goes_with("recordings.id", "jobs", "recording_id"),
        _goes_with("segments.id", "jobs", "segment_id"),
    )


def _goes_with(parent: str, table: str, column: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [parent], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )
