"""An uploaded table is kept for a while after its analysis, so that it can be read again."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("analyses", sa.Column("file_due_at", sa.DateTime))
    op.create_index("ix_analyses_file_due_at", "analyses", ["file_due_at"])
    op.execute(
        "UPDATE analyses SET file_due_at = due_at WHERE stage IN ('WAITING', 'RUNNING', 'ASKING')"
    )
