"""The tables of uploaded questionnaires and learning records, and of what was made from them."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import CourseRow, Row, UserRow, random_id, spacer_column, utc_now


class Kind(StrEnum):
    RATINGS = "ratings"
    TRAINING = "training"
    PREDICTION = "prediction"
    GROUPING = "grouping"


class Stage(StrEnum):
    RECEIVING = "receiving"
    WAITING = "waiting"
    RUNNING = "running"
    ASKING = "asking"  # for what the file leaves open
    FAILED = "failed"
    DONE = "done"
    ERASING = "erasing"


UPLOAD = "upload"  # the name of the parts that are the file itself
SCREENED = "screened"  # and of the one that has digests of the open answers that it has given
FILE_PARTS = (UPLOAD, SCREENED)
OUT_OF_SIGHT = (Stage.RECEIVING, Stage.ERASING)


class AnalysisRow(Row):
    __tablename__ = "analyses"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    kind: Mapped[Kind]
    owner_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    # With a course it is that teacher's alone. Without, it is the office's.
    course_id: Mapped[str | None] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), index=True
    )
    # Those of the officer who uploaded it. None at all stands for the whole school.
    departments: Mapped[Sequence[str]] = mapped_column(JSON)
    survey_id: Mapped[str | None]  # of a questionnaire that was collected here, and has no file
    file_name: Mapped[str]
    is_example: Mapped[bool]
    uploaded_at: Mapped[datetime] = mapped_column(default=utc_now)
    stage: Mapped[Stage] = mapped_column(index=True)
    revision: Mapped[int] = mapped_column(
        default=0
    )  # it rises each time that the file is read again
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # then its parts are erased
    # Without it the file is gone, or going, and cannot be read again.
    file_due_at: Mapped[datetime | None] = mapped_column(index=True)
    is_shared: Mapped[bool] = mapped_column(default=False)  # with teachers
    options: Mapped[dict[str, Any]]
    outcome: Mapped[dict[str, Any] | None]
    model: Mapped[str | None] = mapped_column(deferred=True)  # trained, or to predict with

    owner: Mapped[UserRow] = relationship(lazy="joined")
    course: Mapped[CourseRow | None] = relationship(lazy="joined")

    def covers(self, department: str) -> bool:
        return not self.departments or department in self.departments


class PartRow(Row):
    """A part is a piece of the uploaded file, or of a report on it."""

    __tablename__ = "analysis_parts"

    analysis_id: Mapped[str] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    spacer: Mapped[bytes] = spacer_column()
    data: Mapped[bytes]


class RatingRow(Row):
    """This is what the office's questionnaire says of one course, as its teacher may see it."""

    __tablename__ = "ratings"

    course_id: Mapped[str] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), primary_key=True
    )
    analysis_id: Mapped[str] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), index=True
    )
    results: Mapped[dict[str, Any]]
