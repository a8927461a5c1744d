"""Staff, courses, lessons, comments, and recordings with their jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "secrets",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_secrets"),
    )
    op.create_table(
        "users",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("username", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("department", sa.String, nullable=False),
        sa.Column("password_hash", sa.String),
        sa.Column("active", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("username", name="uq_users_username"),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.String, nullable=False),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("purpose", sa.String(16), nullable=False),
        sa.Column("user_id", sa.String, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime, index=True),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_tokens_user_id"),
    )
    op.create_table(
        "courses",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("section", sa.String, nullable=False),
        sa.Column("term", sa.String, nullable=False, index=True),
        sa.Column("department", sa.String, nullable=False),
        sa.Column("teacher_id", sa.String, index=True),
        sa.Column("class_size", sa.Integer),
        sa.Column("size_is_official", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_courses"),
        sa.ForeignKeyConstraint(["teacher_id"], ["users.id"], name="fk_courses_teacher_id"),
    )
    op.create_table(
        "lessons",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False, index=True),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("class_size", sa.Integer),
        sa.Column("join_code", sa.String, nullable=False),
        sa.Column("secret_key", sa.LargeBinary, nullable=False),
        sa.Column("ticket_count", sa.Integer, nullable=False),
        sa.Column("min_group", sa.Integer, nullable=False),
        sa.Column("state", sa.String(16), nullable=False, index=True),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.Column("closes_at", sa.DateTime, nullable=False),
        sa.Column("snapshot", sa.JSON),
        sa.Column("imported", sa.Boolean, nullable=False),
        sa.Column("self_reported", sa.Boolean, nullable=False),
        sa.Column("comments_kept", sa.Boolean, nullable=False),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("digest", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_lessons"),
        sa.UniqueConstraint("join_code", name="uq_lessons_join_code"),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_lessons_course_id"),
        sa.Index("ix_lessons_comments_kept", "comments_kept", "closes_at"),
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
        sa.Column("stands_for_respondent", sa.Boolean, nullable=False),
        sa.Column("withdrawn", sa.Boolean, nullable=False),
        sa.Column("review", sa.String(16), index=True),
        sa.Column("mark", sa.String(16), index=True),
        sa.Column("marked_sentiment", sa.String),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("reading", sa.JSON),
        sa.PrimaryKeyConstraint("receipt_digest", name="pk_comments"),
        sa.ForeignKeyConstraint(["lesson_id"], ["lessons.id"], name="fk_comments_lesson_id"),
        sa.Index("ix_comments_lesson_id", "lesson_id", "status", "held"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("receipt_digest", sa.String),
        sa.Column("duration_s", sa.Double, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("text", sa.String, nullable=False),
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
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("recording_id", "position", name="pk_chunks"),
        _goes_with("recordings.id", "chunks", "recording_id"),
    )
    op.create_table(
        "segments",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("recording_id", sa.String, nullable=False, index=True),
        sa.Column("start_s", sa.Double, nullable=False),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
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
    op.create_table(
        "workers",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.Column("audio_s_per_s", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
    )


def _goes_with(parent: str, table: str, column: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [parent], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )
