"""Reading one comment for a member of staff, and keeping nothing."""

import time
from datetime import timedelta

from kesheng.classroom.campus import Campus
from kesheng.classroom.documents import Analysis
from kesheng.classroom.limits import checked_text
from kesheng.classroom.pipeline.recordings import store_recording
from kesheng.errors import BadInput, Unavailable
from kesheng.store import job_queries
from kesheng.store.schema import RecordingRow, Status, utc_now

LONGEST_WAIT = timedelta(minutes=10)
POLL_S = 0.1


def analyze(campus: Campus, content: str | bytes) -> Analysis:
    text = checked_text(content) if isinstance(content, str) else _transcribe(campus, content)
    reader = campus.reader()
    return Analysis.of([reader.read(text)] if text else [], reader)


def _transcribe(campus: Campus, audio: bytes) -> str:
    """Through the workers, so that the server neither loads a speech model nor crashes with it."""
    checked = campus.audio_checker.check(audio)
    recording = RecordingRow(expires_at=utc_now() + LONGEST_WAIT)
    with campus.database.writing() as session:
        store_recording(campus, session, recording, checked)
    try:
        campus.queue.announce()
        return _await_text(campus, recording.id)
    finally:
        with campus.database.writing() as session:
            job_queries.erase_recording(session, recording.id)
        campus.database.scrub()


def _await_text(campus: Campus, recording_id: str) -> str:
    while True:
        with campus.database.reading() as session:
            recording = session.get(RecordingRow, recording_id)
        if recording is None:  # it expired, and the sweep erased it
            raise Unavailable("The recogniser is too busy. Try again later.")
        if recording.status is Status.FAILED:
            raise BadInput("The recogniser failed on this recording.")
        if recording.status is not Status.PENDING:
            return recording.text
        time.sleep(POLL_S)
