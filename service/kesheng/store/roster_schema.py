"""The tables of rosters. They hold keyed hashes of student numbers, and no name."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row, spacer_column, utc_now


class RosterRow(Row):
    __tablename__ = "rosters"

    course_id: Mapped[str] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True
    )
    is_official: Mapped[bool]  # the office entered it, so the teacher cannot change it
    is_on: Mapped[bool] = mapped_column(default=True)  # new lessons ask students to sign in
    used_at: Mapped[datetime] = mapped_column(default=utc_now, index=True)  # or entered
    spacer: Mapped[bytes] = spacer_column()
    secret_key: Mapped[bytes]
    students: Mapped[Sequence[str]] = mapped_column(JSON)


class BallotBoxRow(Row):
    """A lesson keeps here the roster that it opened with, until it can no longer be reopened."""

    __tablename__ = "ballot_boxes"

    lesson_id: Mapped[str] = mapped_column(
        ForeignKey("lessons.id", ondelete="CASCADE"), primary_key=True
    )
    spacer: Mapped[bytes] = spacer_column()
    secret_key: Mapped[bytes]
    students: Mapped[Sequence[str]] = mapped_column(JSON)
    # One sorted list. Rows would keep their order in SQLite's pages and PostgreSQL's `xmin`.
    ballots_taken: Mapped[Sequence[str] | None] = mapped_column(JSON(none_as_null=True))
