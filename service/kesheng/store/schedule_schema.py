"""The tables of a class's lasting code, and of when a course's lessons open by themselves."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row, utc_now


class LastingCodeRow(Row):
    """A course that takes a class over holds its code too, so that what is printed still works."""

    __tablename__ = "lasting_codes"

    code: Mapped[str] = mapped_column(primary_key=True)
    course_id: Mapped[str] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    scan_key: Mapped[str]  # in the QR code, to show that the code was not guessed
    made_at: Mapped[datetime] = mapped_column(default=utc_now)


class ScheduleRow(Row):
    """This is what staff have chosen for one course. A course without one follows the office."""

    __tablename__ = "schedules"

    course_id: Mapped[str] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True
    )
    is_on: Mapped[bool | None]  # None follows the office's choice for the term
    own_times: Mapped[str] = mapped_column(default="")
    # The timetable's times that those correct. They hold until the timetable gives others.
    corrected_times: Mapped[str | None]
    skipped_days: Mapped[Sequence[str]] = mapped_column(JSON, default=())
    settled_opening: Mapped[datetime | None]  # the last that a sweep made, or found needless
