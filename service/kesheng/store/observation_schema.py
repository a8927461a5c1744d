"""The tables of supervisors' observations of classes."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import CourseRow, Row, UserRow, utc_now
from kesheng.store.speech_schema import LectureRow


class NoteRow(Row):
    __tablename__ = "observation_notes"

    id: Mapped[str] = mapped_column(primary_key=True)
    observation_id: Mapped[str] = mapped_column(
        ForeignKey("observations.id", ondelete="CASCADE"), index=True
    )
    at_s: Mapped[int]  # from the start of the class
    text: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=utc_now)


class ObservationRow(Row):
    """It is a draft, which only its author sees, until `shared_at`."""

    __tablename__ = "observations"

    id: Mapped[str] = mapped_column(primary_key=True)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    author_id: Mapped[str] = mapped_column(ForeignKey("users.id"), index=True)
    former_author_id: Mapped[str | None]  # the merged account for which a draft is locked
    lecture_id: Mapped[str | None] = mapped_column(
        ForeignKey("lectures.id", ondelete="SET NULL"), index=True
    )
    day: Mapped[date]
    topic: Mapped[str] = mapped_column(default="")
    form: Mapped[dict[str, Any]]  # as it was when the observation began
    answers: Mapped[dict[str, Any]] = mapped_column(default=dict)  # by the form's field names
    made_at: Mapped[datetime] = mapped_column(default=utc_now)
    clock_started_at: Mapped[datetime | None]
    shared_at: Mapped[datetime | None]
    corrected_at: Mapped[datetime | None]  # since it was shared
    is_read: Mapped[bool] = mapped_column(default=False)  # by the teacher, as it now stands

    course: Mapped[CourseRow] = relationship(lazy="joined")
    author: Mapped[UserRow] = relationship(lazy="joined")
    lecture: Mapped[LectureRow | None] = relationship()
    notes: Mapped[list[NoteRow]] = relationship(
        order_by=(NoteRow.at_s, NoteRow.made_at), cascade="all, delete-orphan"
    )
