"""How far each lecture has got, and how long it has to go."""

from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import Annotated

from pydantic import BaseModel, Field, PlainSerializer, WithJsonSchema
from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.errors import Message
from kesheng.lectures import access
from kesheng.store.schema import Status
from kesheng.store.speech_schema import LectureRow, RecordingRow, Source
from kesheng.transcription.capacity import seconds_to_catch_up

CUTTING_SHARE = 0.1  # of the whole work, roughly

# A page translates it, and the API gives it in English.
Failure = Annotated[Message, PlainSerializer(str), WithJsonSchema({"type": "string"})]


class Lecture(BaseModel):
    id: str
    course_id: str
    title: str
    uploaded_at: datetime
    status: Status
    progress: float = Field(description="From 0 to 1.")
    seconds_left: int | None = Field(description="While pending. Null if no worker is running.")
    duration_s: float | None
    gaps: int = Field(description="Passages on which the recogniser failed.")
    failure: Failure | None = Field(description="Why the whole lecture failed.")
    source: Source = Field(description="Whose recording it is.")
    private: bool = Field(description="Whether only its uploader sees it.")
    may_change: bool = Field(description="Whether you may correct or delete it.")
    may_set_privacy: bool


def describe(session: Session, staff: Staff, lectures: Sequence[LectureRow]) -> list[Lecture]:
    is_any_pending = any(lecture.status is Status.PENDING for lecture in lectures)
    queued_s = _queued_s(session) if is_any_pending else {}

    def seconds_left(lecture: LectureRow) -> int | None:
        if lecture.id not in queued_s:
            return None
        left_s = seconds_to_catch_up(session, queued_s[lecture.id])
        return None if left_s is None else ceil(left_s)

    return [
        Lecture(
            id=lecture.id,
            course_id=lecture.course_id,
            title=lecture.title,
            uploaded_at=lecture.uploaded_at,
            status=lecture.status,
            progress=round(_progress(lecture), 3),
            seconds_left=seconds_left(lecture),
            duration_s=round(lecture.duration_s, 1) or None,
            gaps=lecture.gap_count,
            failure=lecture.failure,
            source=lecture.source,
            private=lecture.is_private,
            may_change=access.may_change(staff, lecture),
            may_set_privacy=access.may_set_privacy(staff, lecture),
        )
        for lecture in lectures
    ]


def _queued_s(session: Session) -> dict[str, float]:
    """For each pending lecture, return what is left to hear of it and of those before it."""
    total_s, queued_s = 0.0, {}
    in_line = select(LectureRow).join(RecordingRow).order_by(RecordingRow.turn)
    for lecture in session.scalars(in_line.order_by(LectureRow.uploaded_at)):
        queued_s[lecture.id] = total_s = total_s + _unheard_s(lecture)
    return queued_s


def _unheard_s(lecture: LectureRow) -> float:
    """What has not been searched yet is taken to be all speech."""
    unsearched_s = max(0, lecture.duration_s - lecture.searched_until_s)
    return max(0, lecture.speech_s - lecture.heard_s) + unsearched_s


def _progress(lecture: LectureRow) -> float:
    if lecture.status is not Status.PENDING:
        return 1
    searched = min(1, lecture.searched_until_s / lecture.duration_s) if lecture.duration_s else 0
    heard = lecture.heard_s and lecture.heard_s / (lecture.heard_s + _unheard_s(lecture))
    return CUTTING_SHARE * searched + (1 - CUTTING_SHARE) * heard
