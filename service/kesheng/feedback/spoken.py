"""A spoken comment's jobs: cut it into speech segments, hear each of them, and read the whole.

Each works outside any transaction, and then saves its result if nobody else has meanwhile.
"""

import io
from functools import partial

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.audio.decode import decode
from kesheng.audio.pcm import Samples, from_pcm16, to_pcm16
from kesheng.audio.segmenter import find_speech
from kesheng.errors import Unavailable
from kesheng.feedback.audio_check import CheckedAudio
from kesheng.feedback.changes import locked_comment
from kesheng.feedback.comments import settle
from kesheng.feedback.snapshots import lapses_told
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.votes import vote_of
from kesheng.processes import at_low_priority
from kesheng.school_model import files, readers
from kesheng.settings import Settings
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.transcript import join_texts
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow, Status
from kesheng.store.speech_schema import ChunkRow, RecordingRow, SegmentRow
from kesheng.store.survey_schema import PollRow
from kesheng.transcription import recordings
from kesheng.transcription.capacity import Speedometer
from kesheng.transcription.recordings import CHUNK_BYTES, IS_UNHEARD, IS_WAITING_COMMENT
from kesheng.transcription.vocabulary import InformedRecognizer

# Within a turn the later step goes first, so that comments finish one by one.
READ = jobs.Kind("read_comment", step=0)
HEAR = jobs.Kind("hear_comment", step=1)  # its subject is a segment, and the others' a recording
CUT = jobs.Kind("cut_comment", step=2)


def count_waiting(session: Session) -> int:
    return session.scalars(select(func.count()).where(IS_WAITING_COMMENT)).one()


def check_room(session: Session, settings: Settings) -> None:
    if count_waiting(session) >= settings.max_waiting_recordings:
        raise Unavailable("Too many recordings are waiting. Send this one again shortly.")


def store(session: Session, recording: RecordingRow, audio: CheckedAudio, owner_id: str) -> None:
    """Store a new recording with its first job."""
    data, recording.duration_s = audio
    turn = recordings.take_turn(session, recording, owner_id)
    session.add(recording)
    session.flush()
    session.add_all(
        ChunkRow(recording_id=recording.id, position=index, data=data[start : start + CHUNK_BYTES])
        for index, start in enumerate(range(0, len(data), CHUNK_BYTES))
    )
    jobs.defer(session, CUT, recording.id, turn=turn)


def cut(database: Database, recording_id: str) -> None:
    chunks = select(ChunkRow.data).filter_by(recording_id=recording_id).order_by(ChunkRow.position)
    with database.reading() as session:
        if not (audio := b"".join(session.scalars(chunks))):
            return
    segments = [
        SegmentRow(recording_id=recording_id, start_s=each.start_s, pcm16=to_pcm16(each.samples))
        for each in find_speech(decode(io.BytesIO(audio)))
    ]
    with database.writing() as session:
        recording = get_row(session, RecordingRow, recording_id)
        if (
            recording
            and recording.turn is not None
            and recordings.has_chunks(session, recording_id)
        ):
            session.execute(delete(ChunkRow).filter_by(recording_id=recording_id))
            session.add_all(segments)
            session.flush()
            jobs.defer(session, HEAR, *(each.id for each in segments), turn=recording.turn)
            _read_once_heard(session, recording_id, recording.turn)
    database.scrub()


def hear(
    database: Database,
    settings: Settings,
    engine: Recognizer,
    speedometer: Speedometer,
    segment_id: str,
) -> None:
    with database.reading() as session:
        segment = session.get(SegmentRow, segment_id)
        if segment is None or not segment.pcm16:
            return
        course = _course_of(session, segment.recording)
        hotwords = course.hotwords if course else ()
    reader, samples = _reader(database, settings, segment.recording_id), from_pcm16(segment.pcm16)
    with speedometer.timing(samples):
        text = at_low_priority(partial(hear_student, engine, settings, reader, samples, hotwords))
    with database.writing() as session:
        # With the lock, the later of two segments that finish together sees the earlier.
        recording = get_row(session, RecordingRow, segment.recording_id)
        segment = session.get(SegmentRow, segment_id)
        if recording and recording.turn is not None and segment and segment.pcm16:
            segment.text, segment.pcm16 = text, b""
            _read_once_heard(session, recording.id, recording.turn)
    database.scrub()


def hear_student(
    engine: Recognizer,
    settings: Settings,
    reader: OpinionReader,
    samples: Samples,
    hotwords: tuple[str, ...],
) -> str:
    """A teacher writes the vocabulary, so it may respell a comment but not change how it counts."""
    heard = engine.transcribe(samples)
    text = InformedRecognizer(engine, settings, hotwords).respell(heard).text
    if not hotwords:
        return text
    plain = InformedRecognizer(engine, settings).respell(heard).text
    is_harmless = plain == text or _effect(reader.read(text)) == _effect(reader.read(plain))
    return text if is_harmless else plain


def read(database: Database, settings: Settings, recording_id: str) -> None:
    heard = select(SegmentRow.text).filter_by(recording_id=recording_id)
    with database.reading() as session:
        text = join_texts(session.scalars(heard.order_by(SegmentRow.start_s)))
    reader = _reader(database, settings, recording_id)
    _hand_over(database, settings, recording_id, reader.read(text) if text else Status.NO_SPEECH)


def fail(database: Database, settings: Settings, subject: str) -> None:
    """Give up on any of these jobs. Part of a comment can say the opposite, so all of it fails."""
    with database.reading() as session:
        recording_id = session.scalar(select(SegmentRow.recording_id).filter_by(id=subject))
    _hand_over(database, settings, recording_id or subject, Status.FAILED)


def requeue(database: Database) -> None:
    """Give each waiting comment the jobs that it lacks."""
    waiting = select(RecordingRow.id, RecordingRow.turn).where(IS_WAITING_COMMENT)
    is_uncut = RecordingRow.id.in_(select(ChunkRow.recording_id))
    is_unheard = RecordingRow.id.in_(select(SegmentRow.recording_id).where(IS_UNHEARD))
    segments = select(SegmentRow.id, RecordingRow.turn).join_from(SegmentRow, RecordingRow)
    jobs.defer_missing(database, CUT, waiting.where(is_uncut))
    jobs.defer_missing(database, HEAR, segments.where(IS_WAITING_COMMENT, IS_UNHEARD))
    jobs.defer_missing(database, READ, waiting.where(~is_uncut, ~is_unheard))


def _reader(database: Database, settings: Settings, recording_id: str) -> OpinionReader:
    with database.reading() as session:
        recording = session.get(RecordingRow, recording_id)
        course = _course_of(session, recording) if recording else None
    if course is None:
        return files.reader_in_use(settings)
    return readers.choose(database, settings, course.term).model.reader


def _course_of(session: Session, recording: RecordingRow) -> CourseRow | None:
    if recording.comment:
        return recording.comment.lesson.course
    poll = session.get(PollRow, recording.owner_id or "")
    return poll.course if poll else None


def _read_once_heard(session: Session, recording_id: str, turn: int) -> None:
    if not recordings.has_unheard_speech(session, recording_id):
        jobs.defer(session, READ, recording_id, turn=turn)


def _hand_over(
    database: Database, settings: Settings, recording_id: str, outcome: Comment | Status
) -> None:
    """Erase the audio and record the outcome in one transaction, so that it counts once."""
    with database.writing() as session:
        comment_id = session.scalar(select(RecordingRow.receipt_digest).filter_by(id=recording_id))
        comment = locked_comment(session, comment_id) if comment_id else None
        recording = get_row(session, RecordingRow, recording_id)
        if recording is None or recording.turn is None:  # withdrawn, corrected or handed over
            return
        if comment:
            recordings.erase(session, recording_id)
            settle(session, settings, comment, outcome)
        else:  # a preview or a questionnaire's answer, whose sender waits for this row
            for audio in (ChunkRow, SegmentRow):
                session.execute(delete(audio).filter_by(recording_id=recording_id))
            recording.status = outcome if isinstance(outcome, Status) else Status.DONE
            recording.text = "" if isinstance(outcome, Status) else outcome.text
            recording.turn = None
    database.scrub()


def _effect(comment: Comment) -> object:
    """Return all that a comment does to the grade, and tells the office."""
    return vote_of([comment]), comment.concerns, lapses_told([comment])
