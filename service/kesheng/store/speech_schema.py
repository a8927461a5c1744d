"""The tables of audio on its way to text, and of lectures."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.errors import Message
from kesheng.store.schema import (
    CommentRow,
    CourseRow,
    Row,
    Status,
    random_id,
    spacer_column,
    utc_now,
)


class Source(StrEnum):
    """This is whose recording a lecture is."""

    COURSE = "course"  # a teacher's, a program's, or one from before uploaders were stored
    OFFICE = "office"
    SUPERVISOR = "supervisor"


class LectureRow(Row):
    __tablename__ = "lectures"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    recording_id: Mapped[str | None] = mapped_column(
        ForeignKey("recordings.id", ondelete="SET NULL"), unique=True
    )
    title: Mapped[str]
    uploaded_at: Mapped[datetime] = mapped_column(default=utc_now)
    uploader_id: Mapped[str | None] = mapped_column(index=True)
    source: Mapped[Source] = mapped_column(default=Source.COURSE)
    is_private: Mapped[bool] = mapped_column(default=False)  # to its uploader
    size_bytes: Mapped[int] = mapped_column(BigInteger)
    status: Mapped[Status] = mapped_column(default=Status.PENDING, index=True)
    failure: Mapped[Message | None]
    duration_s: Mapped[float] = mapped_column(default=0)  # the header's word, until it is cut
    is_cut: Mapped[bool] = mapped_column(default=False)
    searched_until_s: Mapped[float] = mapped_column(default=0)
    track: Mapped[int | None]  # the audio track's number, once it is named or chosen
    # The end of its last segment in the decoded sound, which skips most of a long gap.
    stored_until_s: Mapped[float] = mapped_column(default=0)
    speech_s: Mapped[float] = mapped_column(default=0)  # in its segments so far
    heard_s: Mapped[float] = mapped_column(default=0)  # in those that are done with
    gap_count: Mapped[int] = mapped_column(default=0)
    revision: Mapped[int] = mapped_column(server_default="0")  # counts the changes to its text
    measures: Mapped[dict[str, Any] | None]  # remembered by lectures/trend.py

    course: Mapped[CourseRow] = relationship(lazy="joined")


class PassageRow(Row):
    """A passage is what one segment of a lecture says."""

    __tablename__ = "passages"

    lecture_id: Mapped[str] = mapped_column(
        ForeignKey("lectures.id", ondelete="CASCADE"), primary_key=True
    )
    start_s: Mapped[float] = mapped_column(primary_key=True)
    end_s: Mapped[float]
    spacer: Mapped[bytes] = spacer_column()
    text: Mapped[str | None]  # None where the recogniser failed
    spans: Mapped[Sequence[Sequence[float]]] = mapped_column(JSON)  # each character's start and end
    revision: Mapped[int] = mapped_column(server_default="0")  # the lecture's, when it last changed
    typed_text: Mapped[str | None]
    typed_revision: Mapped[int] = mapped_column(server_default="0")
    # The recogniser's, kept only while the text differs.
    heard_text: Mapped[str | None]
    heard_spans: Mapped[Sequence[Sequence[float]] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def heard(self) -> str | None:
        return self.text if self.heard_spans is None else self.heard_text


class ReplacementRow(Row):
    """A replacement corrects one wording throughout a lecture."""

    __tablename__ = "replacements"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    lecture_id: Mapped[str] = mapped_column(
        ForeignKey("lectures.id", ondelete="CASCADE"), index=True
    )
    revision: Mapped[int]  # the lecture's, when it was made
    places: Mapped[int]
    spacer: Mapped[bytes] = spacer_column()
    wrong: Mapped[str]
    right: Mapped[str]


class RecordingRow(Row):
    """A recording is audio on its way to text. Deleting it deletes its chunks and segments."""

    __tablename__ = "recordings"
    __table_args__ = (Index(None, "is_lecture", "turn"), Index(None, "owner_id", "turn"))

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    receipt_digest: Mapped[str | None] = mapped_column(
        ForeignKey("comments.receipt_digest"), unique=True
    )
    duration_s: Mapped[float]
    # Without a comment to hand it to, the outcome waits here for the request that sent the audio.
    status: Mapped[Status] = mapped_column(default=Status.PENDING)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)  # then the sweep erases it
    spacer: Mapped[bytes] = spacer_column()
    text: Mapped[str] = mapped_column(default="")
    is_lecture: Mapped[bool] = mapped_column(default=False)
    # Lessons take turns with their comments, and courses with their lectures.
    owner_id: Mapped[str | None]
    turn: Mapped[int | None]  # only while it waits for its text

    comment: Mapped[CommentRow | None] = relationship()
    lecture: Mapped[LectureRow | None] = relationship(viewonly=True)


class ChunkRow(Row):
    __tablename__ = "chunks"

    recording_id: Mapped[str] = mapped_column(
        ForeignKey("recordings.id", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    spacer: Mapped[bytes] = spacer_column()
    data: Mapped[bytes]


class SegmentRow(Row):
    __tablename__ = "segments"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    recording_id: Mapped[str] = mapped_column(
        ForeignKey("recordings.id", ondelete="CASCADE"), index=True
    )
    start_s: Mapped[float]
    spacer: Mapped[bytes] = spacer_column()
    text: Mapped[str] = mapped_column(default="")
    pcm16: Mapped[bytes]  # emptied once it is heard

    recording: Mapped[RecordingRow] = relationship()
