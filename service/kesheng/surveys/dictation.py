"""A spoken answer comes back to its phone as text, to be checked there before anything is sent."""

from datetime import timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import func, select

from kesheng.errors import Unavailable
from kesheng.feedback import codes, spoken
from kesheng.feedback.audio_check import AudioChecker
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import Status, utc_now
from kesheng.store.speech_schema import RecordingRow
from kesheng.store.survey_schema import PollRow
from kesheng.surveys import admission, rows
from kesheng.transcription import recordings

KEPT_FOR = timedelta(hours=1)  # the phone keeps the audio, and sends it again after that
MAX_RECORDINGS_PER_POLL = 300  # so that one link cannot fill the school's queue


class Heard(BaseModel):
    status: Status | Literal["missing"]
    text: str = ""


def send(
    database: Database,
    settings: Settings,
    audio_checker: AudioChecker,
    poll_id: str,
    visitor: Visitor,
    key: str,
    audio: bytes,
) -> None:
    """`key` is the phone's own random name for the recording, so a retry stores no second one."""
    with database.reading() as session:
        admission.admitted(session, poll_id, visitor)
        spoken.check_room(session, settings)
    checked = audio_checker.check(audio)
    with database.writing() as session:
        poll = admission.admitted(session, poll_id, visitor)
        if session.get(RecordingRow, recording_id := _recording_id(poll, visitor, key)):
            return
        own = select(func.count()).where(RecordingRow.owner_id == poll.id)
        if session.scalars(own).one() >= MAX_RECORDINGS_PER_POLL:
            raise Unavailable("Too many recordings are waiting. Send this one again shortly.")
        recording = RecordingRow(id=recording_id, expires_at=utc_now() + KEPT_FOR)
        spoken.store(session, recording, checked, poll.id)


def read(database: Database, poll_id: str, visitor: Visitor, key: str) -> Heard:
    with database.reading() as session:
        row = session.get(RecordingRow, _recording_id(rows.poll_at(session, poll_id), visitor, key))
    return Heard(status=row.status, text=row.text) if row else Heard(status="missing")


def erase(database: Database, poll_id: str, visitor: Visitor, key: str) -> None:
    with database.erasing() as session:
        recordings.erase(session, _recording_id(rows.poll_at(session, poll_id), visitor, key))


def _recording_id(poll: PollRow, visitor: Visitor, key: str) -> str:
    return codes.keyed(poll, "recording", admission.response_id(poll, visitor) + key)[:24]
