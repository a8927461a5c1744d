"""Reading one comment for a member of staff, and keeping nothing."""

import time
from datetime import timedelta

from kesheng.errors import BadInput, Unavailable
from kesheng.feedback import spoken
from kesheng.feedback.audio_check import AudioChecker
from kesheng.feedback.documents import Analysis
from kesheng.feedback.limits import checked_text
from kesheng.opinion.reader import OpinionReader
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import Status, utc_now
from kesheng.store.speech_schema import RecordingRow
from kesheng.transcription import recordings

LONGEST_WAIT = timedelta(minutes=10)
POLL_S = 0.1


def analyze(
    database: Database,
    settings: Settings,
    reader: OpinionReader,
    audio_checker: AudioChecker,
    content: str | bytes,
) -> Analysis:
    """Audio goes through the workers, so that a server loads no speech model."""
    if isinstance(content, str):
        return Analysis.of([reader.read(checked_text(content))], reader)
    audio, recording = audio_checker.check(content), RecordingRow()
    recording.expires_at = utc_now() + LONGEST_WAIT
    with database.writing() as session:
        spoken.check_room(session, settings)
        spoken.store(session, recording, audio, owner_id="")
    try:
        text = _await_text(database, recording.id)
    finally:
        with database.writing() as session:
            recordings.erase(session, recording.id)
        database.scrub()
    return Analysis.of([reader.read(text)] if text else [], reader)


def _await_text(database: Database, recording_id: str) -> str:
    while True:
        with database.reading() as session:
            recording = session.get(RecordingRow, recording_id)
        if recording is None:  # it expired, and the sweep erased it
            raise Unavailable("The recogniser is too busy. Try again later.")
        if recording.status is Status.FAILED:
            raise BadInput("The recogniser failed on this recording.")
        if recording.status is not Status.PENDING:
            return recording.text
        time.sleep(POLL_S)
