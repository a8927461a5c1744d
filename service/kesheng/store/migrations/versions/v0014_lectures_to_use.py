"""Lectures can be corrected, observed and kept private."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    _add_observations()
    _add_tracks()
    _add_corrections()
    _add_measures()


def _add_tracks() -> None:
    """A lecture that is partly cut starts again, so that its times are all by one clock."""
    op.add_column("lectures", sa.Column("track", sa.Integer))
    partly_cut = "recording_id IS NOT NULL AND NOT is_cut"
    for statement in (
        "DELETE FROM segments WHERE recording_id IN (SELECT recording_id FROM lectures WHERE {})",
        "DELETE FROM passages WHERE lecture_id IN (SELECT id FROM lectures WHERE {})",
        "UPDATE lectures SET searched_until_s = 0, stored_until_s = 0, speech_s = 0, heard_s = 0,"
        " gap_count = 0 WHERE {}",
    ):
        op.execute(statement.format(partly_cut))


def _add_observations() -> None:
    """An old lecture has no known uploader. It is the course's, open to all who could change it."""
    op.add_column("lectures", sa.Column("uploader_id", sa.String))
    op.create_index("ix_lectures_uploader_id", "lectures", ["uploader_id"])
    for name, kind, old in (
        ("source", sa.String(16), "COURSE"),
        ("is_private", sa.Boolean(), sa.false()),
    ):
        op.add_column("lectures", sa.Column(name, kind, nullable=False, server_default=old))
    op.create_table(
        "observations",
        *(sa.Column(it, sa.String, nullable=False) for it in ("id", "course_id", "author_id")),
        sa.Column("lecture_id", sa.String),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("topic", sa.String, nullable=False),
        *(sa.Column(it, sa.JSON, nullable=False) for it in ("form", "answers")),
        sa.Column("made_at", sa.DateTime, nullable=False),
        *(sa.Column(it, sa.DateTime) for it in ("clock_started_at", "shared_at", "corrected_at")),
        sa.Column("is_read", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_observations"),
        *(
            sa.ForeignKeyConstraint(
                [name], [f"{table}.id"], name=f"fk_observations_{name}", ondelete=on_delete
            )
            for name, table, on_delete in (
                ("course_id", "courses", None),
                ("author_id", "users", None),
                ("lecture_id", "lectures", "SET NULL"),
            )
        ),
    )
    for name in ("course_id", "author_id", "lecture_id"):
        op.create_index(f"ix_observations_{name}", "observations", [name])
    op.create_table(
        "observation_notes",
        *(sa.Column(it, sa.String, nullable=False) for it in ("id", "observation_id", "text")),
        sa.Column("at_s", sa.Integer, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_observation_notes"),
        sa.ForeignKeyConstraint(
            ["observation_id"],
            ["observations.id"],
            name="fk_observation_notes_observation_id",
            ondelete="CASCADE",
        ),
    )
    op.create_index("ix_observation_notes_observation_id", "observation_notes", ["observation_id"])


def _add_corrections() -> None:
    """An old passage is at revision 0, and its text is what the recogniser heard."""
    for table, name in (
        ("lectures", "revision"),
        ("passages", "revision"),
        ("passages", "typed_revision"),
    ):
        op.add_column(table, sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("passages", sa.Column("typed_text", sa.String))
    op.add_column("passages", sa.Column("heard_text", sa.String))
    op.add_column("passages", sa.Column("heard_spans", sa.JSON))
    op.create_table(
        "replacements",
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "lecture_id")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("revision", "places")),
        sa.Column("spacer", sa.LargeBinary, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in ("wrong", "right")),
        sa.PrimaryKeyConstraint("id", name="pk_replacements"),
        sa.ForeignKeyConstraint(
            ["lecture_id"], ["lectures.id"], name="fk_replacements_lecture_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_replacements_lecture_id", "replacements", ["lecture_id"])


def _add_measures() -> None:
    """An old lecture is measured when its course's lectures are next shown."""
    op.add_column("lectures", sa.Column("measures", sa.JSON))
