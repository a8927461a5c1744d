"""The workers' two jobs: cut a recording into speech segments, and recognise one segment.

Each reads its audio, works outside any transaction, and then saves its result in the transaction
that deletes the job. So a job may run twice, and only the first to finish counts.
"""

import io
from collections.abc import Sequence

from sqlalchemy.orm import Session

from kesheng.audio.decode import decode
from kesheng.audio.pcm import from_pcm16, to_pcm16
from kesheng.audio.segmenter import find_speech
from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline.leases import renewing, take_lease
from kesheng.classroom.pipeline.recordings import finish_recording
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.transcript import join_texts
from kesheng.store import job_queries
from kesheng.store.schema import JobRow, SegmentRow


def run_job(campus: Campus, recognizer: Recognizer, job_id: str) -> None:
    if leased := take_lease(campus, job_id):
        with renewing(campus, job_id):
            if leased.segment_id:
                _recognize(campus, recognizer, leased)
            else:
                campus.queue.push(_cut(campus, leased))
    campus.database.scrub()


def _cut(campus: Campus, leased: JobRow) -> Sequence[JobRow]:
    with campus.database.reading() as session:
        audio = job_queries.uploaded_bytes(session, leased.recording_id)
    if not audio:  # withdrawn since the lease was taken
        return []
    segments = [
        SegmentRow(
            recording_id=leased.recording_id, start_s=speech.start_s, pcm16=to_pcm16(speech.samples)
        )
        for speech in find_speech(decode(io.BytesIO(audio)))
    ]
    with campus.database.writing() as session:
        job = session.get(JobRow, leased.id)
        if job is None:
            return []
        next_jobs = [JobRow(recording=job.recording, segment=segment) for segment in segments]
        session.add_all(next_jobs)
        job_queries.erase_upload(session, job.recording_id)
        _complete(campus, session, job)
    return next_jobs


def _recognize(campus: Campus, recognizer: Recognizer, leased: JobRow) -> None:
    with campus.database.reading() as session:
        segment = session.get(SegmentRow, leased.segment_id)
    if segment is None or not segment.pcm16:  # withdrawn, or recognised by another worker
        return
    text = recognizer.transcribe(from_pcm16(segment.pcm16)).text
    with campus.database.writing() as session:
        job = session.get(JobRow, leased.id)
        if job and job.segment:
            job.segment.text, job.segment.pcm16 = text, b""
            _complete(campus, session, job)


def _complete(campus: Campus, session: Session, job: JobRow) -> None:
    recording = job.recording
    session.delete(job)
    if not job_queries.has_jobs(session, recording.id):
        text = join_texts(job_queries.segment_texts(session, recording.id))
        finish_recording(campus, session, recording, text)
