"""Cases with their histories, those who handle them, and what the school sets on its pages."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "school_values",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_school_values"),
    )
    handles_cases = sa.Column(
        "handles_cases", sa.Boolean, nullable=False, server_default=sa.false()
    )
    op.add_column("users", handles_cases)
    op.add_column("comments", sa.Column("case_id", sa.String))
    is_set = sa.column("case_id").is_not(None)
    op.create_index(
        "ix_comments_case_id", "comments", ["case_id"], sqlite_where=is_set, postgresql_where=is_set
    )
    _add_cases()


def _add_cases() -> None:
    op.create_table(
        "cases",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("concerns", sa.JSON, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("owner_id", sa.String),
        sa.Column("before", sa.JSON),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("opened_on", sa.DateTime, nullable=False),
        sa.Column("closed_at", sa.DateTime),
        sa.Column("alert_at", sa.DateTime),
        sa.Column("alerts_sent", sa.Integer, nullable=False),
        sa.Column("department", sa.String, nullable=False),
        sa.Column("term", sa.String, nullable=False),
        sa.Column("course_id", sa.String),
        sa.Column("course_title", sa.String, nullable=False),
        sa.Column("teacher_id", sa.String),
        sa.Column("teacher_name", sa.String, nullable=False),
        sa.Column("source", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_cases"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name="fk_cases_owner_id"),
    )
    for name in ("state", "closed_at", "alert_at"):
        op.create_index(f"ix_cases_{name}", "cases", [name])
    op.create_table(
        "case_entries",
        sa.Column("case_id", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("event", sa.String(16), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.String),
        sa.Column("comment_id", sa.String),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("case_id", "position", name="pk_case_entries"),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_case_entries_case_id"),
    )
