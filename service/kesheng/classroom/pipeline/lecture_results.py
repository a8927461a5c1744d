"""What the end of a job does to its lecture."""

from sqlalchemy.orm import Session

from kesheng.audio.pcm import SAMPLE_RATE_HZ, from_pcm16
from kesheng.classroom.pipeline.uploads import discard
from kesheng.speech.timing import TimedSegment
from kesheng.store import job_queries, lecture_queries
from kesheng.store.schema import JobRow, LectureRow, PassageRow, SegmentRow, Status


def record_passage(
    session: Session, job: JobRow, lecture: LectureRow, heard: TimedSegment | None
) -> None:
    """Put text in the place of a segment's audio or, if nothing could be heard, a gap."""
    segment = session.get_one(SegmentRow, job.segment_id)
    length_s = len(from_pcm16(segment.pcm16)) / SAMPLE_RATE_HZ
    if heard is None or heard.text:
        session.add(
            PassageRow(
                lecture_id=lecture.id,
                start_s=segment.start_s,
                end_s=segment.start_s + length_s,
                text=heard.text if heard else None,
                spans=heard.spans if heard else (),
            )
        )
    lecture.heard_s += length_s
    lecture.gap_count += heard is None
    session.delete(segment)
    complete(session, job, lecture)


def complete(session: Session, job: JobRow, lecture: LectureRow) -> None:
    session.delete(job)
    if not job_queries.has_jobs(session, job.recording_id):
        job_queries.erase_recording(session, job.recording_id)
        has_text = lecture_queries.has_passages(session, lecture.id)
        lecture.status = Status.DONE if has_text else Status.NO_SPEECH


def fail(session: Session, lecture: LectureRow, cause: str) -> None:
    stop_work(session, lecture)
    lecture_queries.erase_passages(session, lecture.id)
    lecture.status, lecture.failure, lecture.gap_count = Status.FAILED, cause, 0


def stop_work(session: Session, lecture: LectureRow) -> None:
    if lecture.recording_id:
        discard(session, lecture.recording_id)
        lecture.recording_id = None


def give_up(session: Session, job: JobRow, lecture: LectureRow) -> None:
    if job.segment_id:
        record_passage(session, job, lecture, None)
    else:
        fail(session, lecture, "The recording could not be read. It may be damaged.")
