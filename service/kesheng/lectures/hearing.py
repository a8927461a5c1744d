"""The job that recognises one segment of a lecture, and how a lecture's work ends."""

from functools import partial

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.audio.pcm import SAMPLE_RATE_HZ, from_pcm16
from kesheng.audio.segmenter import SpeechSegment
from kesheng.errors import Message
from kesheng.lectures.wording import replacements_of, reword, worded
from kesheng.processes import at_low_priority
from kesheng.settings import Settings
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.timing import TimedSegment, recognize_timed
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import Status
from kesheng.store.speech_schema import LectureRow, PassageRow, ReplacementRow, SegmentRow
from kesheng.transcription import recordings
from kesheng.transcription.capacity import Speedometer
from kesheng.transcription.vocabulary import InformedRecognizer

HEAR = jobs.Kind("hear_lecture", urgency=2)  # after comments, and the look at new lectures


def hear(
    database: Database,
    settings: Settings,
    engine: Recognizer,
    speedometer: Speedometer,
    segment_id: str,
) -> None:
    with database.reading() as session:
        segment = session.get(SegmentRow, segment_id)
        if segment is None or (lecture := segment.recording.lecture) is None:
            return
        recognizer = InformedRecognizer(engine, settings, lecture.course.hotwords)
    samples = from_pcm16(segment.pcm16)
    speech = SpeechSegment(
        segment.start_s, segment.start_s + len(samples) / SAMPLE_RATE_HZ, samples
    )
    with speedometer.timing(samples):
        heard = at_low_priority(partial(recognize_timed, speech, recognizer))
    record_passage(database, segment_id, heard)


def record_passage(database: Database, segment_id: str, heard: TimedSegment | None = None) -> None:
    """Put text in the place of a segment's audio or, if nothing could be heard, a gap."""
    its_lecture = select(LectureRow.id).where(LectureRow.recording_id == SegmentRow.recording_id)
    with database.writing() as session:
        lecture_id = session.scalar(its_lecture.where(SegmentRow.id == segment_id))
        lecture = get_row(session, LectureRow, lecture_id) if lecture_id else None
        segment = session.get(SegmentRow, segment_id)
        if not (lecture and lecture.recording_id and segment):
            return
        length_s = len(from_pcm16(segment.pcm16)) / SAMPLE_RATE_HZ
        if heard is None or heard.text:
            lecture.revision += 1
            passage = PassageRow(
                lecture_id=lecture.id,
                start_s=segment.start_s,
                end_s=segment.start_s + length_s,
                text=heard.text if heard else None,
                spans=heard.spans if heard else (),
                revision=lecture.revision,
                typed_revision=0,
            )
            reword(lecture, passage, worded(passage, replacements_of(session, lecture.id)))
            session.add(passage)
        lecture.heard_s += length_s
        lecture.gap_count += heard is None
        session.delete(segment)
        finish_if_complete(session, lecture, lecture.recording_id)


def finish_if_complete(session: Session, lecture: LectureRow, recording_id: str) -> None:
    """A lecture is complete once its file is erased and its last segment is heard."""
    if recordings.has_chunks(session, recording_id):
        return
    if not recordings.has_unheard_speech(session, recording_id):
        recordings.erase(session, recording_id)
        has_text = session.scalar(select(exists().where(PassageRow.lecture_id == lecture.id)))
        lecture.status = Status.DONE if has_text else Status.NO_SPEECH


def fail(session: Session, lecture: LectureRow, cause: Message) -> None:
    stop_work(session, lecture)
    for table in (PassageRow, ReplacementRow):
        session.execute(delete(table).filter_by(lecture_id=lecture.id))
    lecture.status, lecture.failure, lecture.gap_count = Status.FAILED, cause, 0


def stop_work(session: Session, lecture: LectureRow) -> None:
    if lecture.recording_id:
        recordings.discard(session, lecture.recording_id)
        lecture.recording_id = None
