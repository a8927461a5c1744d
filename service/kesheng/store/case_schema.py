"""The tables of cases. A case stands by itself, so it outlasts its lesson, course or file."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import Row, UserRow, random_id, spacer_column


class CaseKind(StrEnum):
    """The gravest comes first."""

    REPORT = "report"  # flagged, or sent only to the school
    RAISED = "raised"  # by an officer, from among the comments that the teacher could read
    INSULT = "insult"


class CaseState(StrEnum):
    NEW = "new"
    IN_HAND = "in_hand"
    CLOSED = "closed"
    FALSE_ALARM = "false_alarm"


OPEN_STATES = (CaseState.NEW, CaseState.IN_HAND)


class Event(StrEnum):
    # What its author did.
    STATEMENT = "statement"  # a comment, or an answer in a file
    UNHEARD = "unheard"  # a recording on which the recogniser failed
    MESSAGE = "message"
    CONTACT = "contact"
    CORRECTION = "correction"
    WITHDRAWAL = "withdrawal"
    SENT_TO_TEACHER = "sent_to_teacher"
    TAKEN_BACK = "taken_back"  # from the teacher
    # What staff did.
    RAISED = "raised"
    SEEN = "seen"
    NOTE = "note"
    REPLY = "reply"
    TAKEN = "taken"
    CLOSED = "closed"
    FALSE_ALARM = "false_alarm"
    UNDONE = "undone"


class CaseRow(Row):
    __tablename__ = "cases"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    kind: Mapped[CaseKind]
    concerns: Mapped[Sequence[str]] = mapped_column(JSON, default=())
    state: Mapped[CaseState] = mapped_column(default=CaseState.NEW, index=True)
    owner_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    before: Mapped[dict[str, Any] | None]  # the `state` and `owner_id` that undoing restores
    revision: Mapped[int] = mapped_column(default=0)  # it rises with all that a decision rests on
    opened_on: Mapped[datetime]  # the start of the day, since a time could name its author
    # Since then it has been closed or a false alarm. None while open, and once its text is erased.
    closed_at: Mapped[datetime | None] = mapped_column(index=True)
    # When the next alert is due. None once a handler has seen all that its author sent.
    alert_at: Mapped[datetime | None] = mapped_column(index=True)
    alerts_sent: Mapped[int] = mapped_column(default=0)  # since a handler last saw it

    # What it is about, as that was when it was opened. A file gives names, and no ids.
    department: Mapped[str]
    term: Mapped[str]
    course_id: Mapped[str | None]
    course_title: Mapped[str]
    teacher_id: Mapped[str | None]
    teacher_name: Mapped[str]
    source: Mapped[str]  # the lesson's title, or the file's name

    owner: Mapped[UserRow | None] = relationship(lazy="joined")


class CaseEntryRow(Row):
    """An entry is one line of a case's history."""

    __tablename__ = "case_entries"

    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    event: Mapped[Event]
    at: Mapped[datetime]  # for a student, the start of the day
    actor: Mapped[str | None]  # the name of a member of staff
    comment_id: Mapped[str | None]  # whose withdrawal erases the text
    spacer: Mapped[bytes] = spacer_column()
    text: Mapped[str] = mapped_column(default="")
