"""The tables of questionnaires that the office collects. A response holds no time or order."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.schema import PAGE_BYTES, CourseRow, Row, random_id, spacer_column, utc_now


class SurveyState(StrEnum):
    DRAFT = "draft"
    OPEN = "open"  # between its dates
    CLOSED = "closed"
    ERASED = "erased"  # its responses, by retention


class SurveyRow(Row):
    __tablename__ = "surveys"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    owner_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    # Those of the officer who wrote it. None at all stands for the whole school.
    departments: Mapped[Sequence[str]] = mapped_column(JSON)
    title: Mapped[str]
    form: Mapped[dict[str, Any]]  # see ratings/forms.py
    revision: Mapped[int] = mapped_column(default=0)  # it rises when the questions change
    state: Mapped[SurveyState] = mapped_column(default=SurveyState.DRAFT, index=True)
    opens_at: Mapped[datetime] = mapped_column(default=utc_now)  # for a draft, when it was made
    closes_at: Mapped[datetime] = mapped_column(default=utc_now)
    min_group: Mapped[int] = mapped_column(default=0)  # fixed at opening, as for a lesson

    @property
    def is_over(self) -> bool:
        return self.state in (SurveyState.CLOSED, SurveyState.ERASED)

    @property
    def is_early(self) -> bool:
        return self.state is SurveyState.OPEN and utc_now() < self.opens_at

    @property
    def takes_responses(self) -> bool:
        return self.state is SurveyState.OPEN and self.opens_at <= utc_now() < self.closes_at


class PollRow(Row):
    """A poll is a questionnaire as it is put to one course. Its id is the students' link."""

    __tablename__ = "polls"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    survey_id: Mapped[str] = mapped_column(ForeignKey("surveys.id", ondelete="CASCADE"), index=True)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    ticket_count: Mapped[int] = mapped_column(default=0)
    needs_sign_in: Mapped[bool] = mapped_column(default=False)
    received: Mapped[int] = mapped_column(default=0)
    withdrawn: Mapped[int] = mapped_column(default=0)  # no page shows it
    about: Mapped[Sequence[str] | None] = mapped_column(JSON(none_as_null=True))  # as at closing
    spacer: Mapped[bytes] = spacer_column()
    # Emptied at closing, after which no phone or ticket leads to a response.
    secret_key: Mapped[bytes]
    ballots_taken: Mapped[Sequence[str] | None] = mapped_column(
        JSON(none_as_null=True), deferred=True
    )

    survey: Mapped[SurveyRow] = relationship(lazy="joined")
    course: Mapped[CourseRow] = relationship(lazy="joined")


class ResponseRow(Row):
    __tablename__ = "responses"
    __table_args__ = (
        Index(None, "poll_id", "respondent", unique=True),
        {"sqlite_with_rowid": False},  # hidden row numbers would keep the order of arrival
    )

    id: Mapped[str] = mapped_column(primary_key=True)  # a keyed hash of its phone's cookie
    poll_id: Mapped[str] = mapped_column(ForeignKey("polls.id", ondelete="CASCADE"))
    respondent: Mapped[str]  # a keyed hash of its ticket, or else of that cookie
    case_id: Mapped[str | None]
    spacer: Mapped[bytes] = spacer_column(PAGE_BYTES // 4)
    answers: Mapped[dict[str, Any]]  # see ratings/forms.py
    concerns: Mapped[Sequence[str]] = mapped_column(JSON)  # in its words
