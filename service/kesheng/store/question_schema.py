"""The table of what teachers ask. An answer is a comment that names its question."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import LessonRow, Row, random_id


class QuestionKind(StrEnum):
    OPEN = "open"
    YES_NO = "yes_no"
    CHOICE = "choice"
    SCALE = "scale"


class QuestionRow(Row):
    __tablename__ = "questions"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    lesson_id: Mapped[str] = mapped_column(ForeignKey("lessons.id"), index=True)
    position: Mapped[int]
    text: Mapped[str]
    kind: Mapped[QuestionKind]
    choices: Mapped[Sequence[str]] = mapped_column(JSON)  # none for an open question
    repeats: Mapped[bool] = mapped_column(default=False)  # in each new lesson of its course
    # It stays for what was on its way, which may be a report.
    is_removed: Mapped[bool] = mapped_column(default=False)
    received: Mapped[int] = mapped_column(default=0)
    # The released answers' counts as they are now. Staff see only `snapshot`.
    tally: Mapped[dict[str, Any] | None]
    snapshot: Mapped[dict[str, Any] | None]
    shows_answers: Mapped[bool] = mapped_column(default=False)  # it is closed, and a group answered
    was_shown: Mapped[bool] = mapped_column(default=False)  # it has had a snapshot
    groups: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)  # ids, and no words

    lesson: Mapped[LessonRow] = relationship()

    @property
    def is_open(self) -> bool:
        return self.kind is QuestionKind.OPEN
