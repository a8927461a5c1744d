"""Where a comment's audio enters the database, and where it leaves."""

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.comments import settle
from kesheng.classroom.pipeline.audio_check import CheckedAudio
from kesheng.classroom.pipeline.uploads import CHUNK_BYTES
from kesheng.errors import Unavailable
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.store import job_queries
from kesheng.store.schema import ChunkRow, JobKind, RecordingRow, Status


def check_room_in_queue(campus: Campus, session: Session) -> None:
    if job_queries.count_waiting_comments(session) >= campus.settings.max_waiting_recordings:
        raise Unavailable("Too many recordings are waiting. Send this one again shortly.")


def store_recording(
    campus: Campus, session: Session, recording: RecordingRow, audio: CheckedAudio
) -> None:
    """With its first job, which is to be announced once the transaction has committed."""
    check_room_in_queue(campus, session)
    data, recording.duration_s = audio
    owner_id = recording.comment.lesson.id if recording.comment else ""
    job_queries.add_first_job(session, JobKind.CUT_COMMENT, recording, owner_id)
    session.flush()
    session.add_all(
        ChunkRow(recording_id=recording.id, position=index, data=data[start : start + CHUNK_BYTES])
        for index, start in enumerate(range(0, len(data), CHUNK_BYTES))
    )


def finish_recording(
    campus: Campus,
    reader: OpinionReader,
    session: Session,
    recording: RecordingRow,
    text: str | None,
    reading: Comment | None = None,
) -> None:
    """Erase the audio and hand over its text, which is None if transcription failed.

    A comment in which something was said needs its `reading` too.
    """
    status = Status.FAILED if text is None else Status.DONE if text else Status.NO_SPEECH
    if comment := recording.comment:
        job_queries.erase_recording(session, recording.id)
        settle(campus, reader, session, comment, reading or status)
    else:
        job_queries.erase_audio_and_jobs(session, recording.id)
        recording.status, recording.text = status, text or ""
