"""Jobs that take turns, and the files that machines share."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("owner_id", sa.String, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("turn", sa.Integer, nullable=False, server_default="0"))
    op.drop_index("ix_jobs_kind", "jobs")
    op.create_index("ix_jobs_kind", "jobs", ["kind", "turn", "free_at"])
    op.create_index("ix_jobs_owner_id", "jobs", ["owner_id", "turn"])
    op.create_index("ix_recordings_expires_at", "recordings", ["expires_at"])
    op.create_table(
        "shared_files",
        sa.Column("path", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_shared_files"),
    )
