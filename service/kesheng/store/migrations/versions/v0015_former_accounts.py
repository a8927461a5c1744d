"""What was private to a merged account waits for its owner."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "former_accounts",
        *(sa.Column(it, sa.String, nullable=False) for it in ("id", "kept_id", "username")),
        sa.Column("password_hash", sa.String),
        sa.Column("school_number", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_former_accounts"),
        sa.ForeignKeyConstraint(["kept_id"], ["users.id"], name="fk_former_accounts_kept_id"),
    )
    op.create_index("ix_former_accounts_kept_id", "former_accounts", ["kept_id"])
    op.add_column("observations", sa.Column("former_author_id", sa.String))
