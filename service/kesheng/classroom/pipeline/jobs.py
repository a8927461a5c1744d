"""The workers' jobs: cut a recording into speech segments, and recognise one segment.

Each reads its audio, works outside any transaction, and then saves its result in the transaction
that deletes the job. So a job may run twice, and only the first to finish counts.
"""

import io
import logging
import time
from collections.abc import Callable
from functools import cache, partial

from kesheng.audio.decode import decode
from kesheng.audio.pcm import SAMPLE_RATE_HZ, from_pcm16, to_pcm16
from kesheng.audio.segmenter import SpeechSegment, find_speech
from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.leases import Lease, renewing, take_next_lease
from kesheng.classroom.pipeline.lecture_cutting import cut_lecture, open_lecture
from kesheng.classroom.pipeline.lecture_results import record_passage
from kesheng.classroom.pipeline.processes import at_low_priority
from kesheng.classroom.pipeline.recordings import finish_recording
from kesheng.classroom.vocabulary import hear_student, with_vocabulary
from kesheng.opinion.comment import Comment
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.timing import recognize_timed
from kesheng.speech.transcript import join_texts
from kesheng.store import job_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import COMMENT_JOBS, URGENT_JOBS, JobKind, JobRow, SegmentRow, utc_now

log = logging.getLogger(__name__)


def attempt(campus: Campus, recognizer: Recognizer, leased: JobRow) -> None:
    try:
        run_leased(campus, recognizer, leased)
    except Exception:
        log.exception("A job failed, and will be tried again.")
        # Or an engine that is short of memory would use up the whole queue's attempts at once.
        time.sleep(campus.settings.lease_seconds)


def run_leased(campus: Campus, recognizer: Recognizer, leased: JobRow) -> None:
    with renewing(campus, leased.id) as lease:
        try:
            match leased.kind:
                case JobKind.CUT_COMMENT:
                    _cut_comment(campus, leased)
                case JobKind.OPEN_LECTURE:
                    open_lecture(campus.database, leased)
                case JobKind.CUT_LECTURE:
                    cut_lecture(campus, leased, partial(_give_way, campus, recognizer, lease))
                case _:
                    _recognize(campus, recognizer, leased)
        except DatabaseUnavailable:
            lease.excuse()
    if leased.kind in COMMENT_JOBS:  # a lecture's many jobs leave it to the sweep
        campus.database.scrub()


def _give_way(campus: Campus, recognizer: Recognizer, lease: Lease) -> None:
    """Run the urgent jobs in the middle of a long one, as this may be the only worker."""
    lease.note_progress()
    while True:
        with campus.database.reading() as session:
            if job_queries.next_job(session, utc_now(), URGENT_JOBS) is None:
                return
        if urgent := take_next_lease(campus, URGENT_JOBS):
            with lease.set_aside():
                attempt(campus, recognizer, urgent)


def _cut_comment(campus: Campus, leased: JobRow) -> None:
    with campus.database.reading() as session:
        audio = job_queries.uploaded_bytes(session, leased.recording_id)
    if not audio:  # withdrawn since the lease was taken
        return
    segments = [
        SegmentRow(
            recording_id=leased.recording_id, start_s=speech.start_s, pcm16=to_pcm16(speech.samples)
        )
        for speech in find_speech(decode(io.BytesIO(audio)))
    ]
    reader = campus.reader()
    with campus.database.writing() as session:
        job = session.get(JobRow, leased.id)
        if job is None:
            return
        session.add_all(job.hearing(JobKind.HEAR_COMMENT, segment) for segment in segments)
        job_queries.erase_upload(session, job.recording_id)
        if segments:
            session.delete(job)
        else:
            finish_recording(campus, reader, session, job.recording, "")
    campus.queue.announce(len(segments))


def _recognize(campus: Campus, engine: Recognizer, leased: JobRow) -> None:
    with campus.database.reading() as session:
        job = session.get(JobRow, leased.id)
        if job is None or job.segment is None:  # withdrawn, or recognised by another worker
            return
        segment, course = job.segment, job.recording.course
        terms = course.terms if course else ()
    samples = from_pcm16(segment.pcm16)
    if leased.kind == JobKind.HEAR_LECTURE:
        end_s = segment.start_s + len(samples) / SAMPLE_RATE_HZ
        speech = SpeechSegment(segment.start_s, end_s, samples)
        _hear_lecture(campus, with_vocabulary(engine, terms), leased, speech)
    else:
        read = cache(campus.reader().read)  # hearing may already have read the whole comment
        with campus.speedometer.timing(samples):
            text = at_low_priority(partial(hear_student, engine, samples, terms, read))
        _record_comment(campus, leased, text, read)


def _record_comment(
    campus: Campus, leased: JobRow, text: str, read: Callable[[str], Comment]
) -> None:
    """The last job stays while the whole is read, so that a crash meanwhile loses nothing."""
    with campus.database.writing() as session:
        job = session.get(JobRow, leased.id)
        if job is None or job.segment is None:
            return
        if not job_queries.is_last_job(session, job):
            job.segment.text, job.segment.pcm16 = text, b""
            session.delete(job)
            return
        texts = job_queries.segment_texts(session, job.recording_id) | {job.segment.id: text}
        is_a_comment = job.recording.receipt_digest is not None
    whole = join_texts(texts.values())
    reading = read(whole) if whole and is_a_comment else None
    reader = campus.reader()
    with campus.database.writing() as session:
        if job := session.get(JobRow, leased.id):  # a correction or a withdrawal erases it
            finish_recording(campus, reader, session, job.recording, whole, reading)


def _hear_lecture(
    campus: Campus, recognizer: Recognizer, leased: JobRow, speech: SpeechSegment
) -> None:
    with campus.speedometer.timing(speech.samples):
        heard = at_low_priority(partial(recognize_timed, speech, recognizer))
    with campus.database.writing() as session:
        job = session.get(JobRow, leased.id)
        if job and job.recording.lecture:
            record_passage(session, job, job.recording.lecture, heard)
