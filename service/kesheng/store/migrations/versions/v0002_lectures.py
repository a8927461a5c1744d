"""Lectures with their passages, a vocabulary for each course, and kinds of job."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("courses", sa.Column("vocabulary", sa.String, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("kind", sa.Integer, nullable=False, server_default="0"))
    op.execute("UPDATE jobs SET kind = 1 WHERE segment_id IS NULL")
    op.create_index("ix_jobs_kind", "jobs", ["kind", "free_at"])
    op.create_table(
        "lectures",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, nullable=False, index=True),
        sa.Column("recording_id", sa.String),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("uploaded_at", sa.DateTime, nullable=False),
        sa.Column("size_bytes", sa.BigInteger, nullable=False),
        sa.Column("status", sa.String(16), nullable=False, index=True),
        sa.Column("failure", sa.String),
        sa.Column("duration_s", sa.Double, nullable=False),
        sa.Column("is_cut", sa.Boolean, nullable=False),
        sa.Column("searched_until_s", sa.Double, nullable=False),
        sa.Column("stored_until_s", sa.Double, nullable=False),
        sa.Column("speech_s", sa.Double, nullable=False),
        sa.Column("heard_s", sa.Double, nullable=False),
        sa.Column("gap_count", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lectures"),
        sa.UniqueConstraint("recording_id", name="uq_lectures_recording_id"),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_lectures_course_id"),
        sa.ForeignKeyConstraint(
            ["recording_id"],
            ["recordings.id"],
            name="fk_lectures_recording_id",
            ondelete="SET NULL",
        ),
    )
    op.create_table(
        "passages",
        sa.Column("lecture_id", sa.String, nullable=False),
        sa.Column("start_s", sa.Double, nullable=False),
        sa.Column("end_s", sa.Double, nullable=False),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("text", sa.String),
        sa.Column("spans", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("lecture_id", "start_s", name="pk_passages"),
        sa.ForeignKeyConstraint(
            ["lecture_id"], ["lectures.id"], name="fk_passages_lecture_id", ondelete="CASCADE"
        ),
    )
