"""The tables of appeals and follow-ups. Entries are only ever added."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import CourseRow, Row, random_id, utc_now


class ThreadKind(StrEnum):
    APPEAL = "appeal"
    FOLLOW_UP = "follow_up"


class Party(StrEnum):
    TEACHER = "teacher"
    OFFICE = "office"


class Step(StrEnum):
    APPEALED = "appealed"
    UPHELD = "upheld"
    NOT_UPHELD = "not_upheld"
    WITHDRAWN = "withdrawn"
    RAISED = "raised"
    PLANNED = "planned"
    CLOSED = "closed"
    NOTE = "note"


OPEN_STEPS = (Step.APPEALED, Step.RAISED, Step.PLANNED)


class ThreadRow(Row):
    """A thread is what a course's teacher and the office have said about one matter."""

    __tablename__ = "threads"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    kind: Mapped[ThreadKind]
    subject: Mapped[dict[str, Any]]  # see `Subject` in teaching/threads.py
    state: Mapped[Step] = mapped_column(index=True)  # its last step that was not a note
    unread_by: Mapped[Party | None]
    opened_at: Mapped[datetime] = mapped_column(default=utc_now)

    course: Mapped[CourseRow] = relationship(lazy="joined")

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STEPS


class ThreadEntryRow(Row):
    __tablename__ = "thread_entries"

    thread_id: Mapped[str] = mapped_column(ForeignKey("threads.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[Step]
    at: Mapped[datetime] = mapped_column(default=utc_now)
    party: Mapped[Party]
    author: Mapped[str]  # their name at the time
    text: Mapped[str]
