"""Each lesson keeps the model version that has read all of its comments."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("lessons", sa.Column("read_by", sa.String))
