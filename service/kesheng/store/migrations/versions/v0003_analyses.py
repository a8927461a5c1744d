"""Analyses of questionnaires and learning records, and each course's questionnaire results."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("owner_id", sa.String, nullable=False),
        sa.Column("course_id", sa.String, index=True),
        sa.Column("department", sa.String, nullable=False),
        sa.Column("file_name", sa.String, nullable=False),
        sa.Column("is_example", sa.Boolean, nullable=False),
        sa.Column("uploaded_at", sa.DateTime, nullable=False),
        sa.Column("stage", sa.String(16), nullable=False, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime, index=True),
        sa.Column("is_shared", sa.Boolean, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("outcome", sa.JSON),
        sa.Column("model", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_analyses"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], name="fk_analyses_owner_id"),
        _goes_with("analyses", "course_id", "courses"),
    )
    op.create_table(
        "analysis_parts",
        sa.Column("analysis_id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("analysis_id", "name", "position", name="pk_analysis_parts"),
        _goes_with("analysis_parts", "analysis_id", "analyses"),
    )
    op.create_table(
        "ratings",
        sa.Column("course_id", sa.String, nullable=False),
        sa.Column("analysis_id", sa.String, nullable=False, index=True),
        sa.Column("results", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("course_id", name="pk_ratings"),
        _goes_with("ratings", "course_id", "courses"),
        _goes_with("ratings", "analysis_id", "analyses"),
    )


def _goes_with(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [f"{parent}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )
