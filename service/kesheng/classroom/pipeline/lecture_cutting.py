"""The jobs that read a lecture's file: open it, and then cut it into speech segments.

Cutting takes minutes. So every few seconds of sound it saves what it has found, for a worker that
may have to take over, and gives way to more urgent jobs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

import av
from sqlalchemy.orm import Session

from kesheng.audio.container import open_container
from kesheng.audio.decode import decode
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples, to_pcm16
from kesheng.audio.segmenter import Segmenter, SpeechSegment
from kesheng.classroom.campus import Campus
from kesheng.classroom.lecture_limits import LECTURE_LIMITS, MAX_LECTURE_HOURS
from kesheng.classroom.pipeline.lecture_results import complete, fail
from kesheng.classroom.pipeline.processes import at_low_priority
from kesheng.classroom.pipeline.uploads import open_upload
from kesheng.errors import BadInput, TooLarge
from kesheng.store import job_queries
from kesheng.store.database import Database
from kesheng.store.schema import JobKind, JobRow, LectureRow, SegmentRow, utc_now

BLOCKS_PER_STEP = 15  # each about a second of sound
MAX_LECTURE_S = MAX_LECTURE_HOURS * 3600


class _Overtaken(Exception):
    """The lecture was deleted, or another worker has got further with it."""


def open_lecture(database: Database, leased: JobRow) -> None:
    """A quick job of its own, so that a wrong file is named before hours of other lectures."""
    with _failing_if_unusable(database, leased):
        lecture = _lecture(database, leased)
        with open_container(_file(database, leased, lecture)) as container:
            declared_s = (container.duration or 0) / av.time_base
        with database.writing() as session:
            job, current = _unchanged(session, leased, lecture)
            current.duration_s = max(0, declared_s)
            job.kind, job.attempts, job.free_at = JobKind.CUT_LECTURE, 0, utc_now()


def cut_lecture(campus: Campus, leased: JobRow, give_way: Callable[[], None]) -> None:
    database = campus.database
    with _failing_if_unusable(database, leased):
        lecture = _lecture(database, leased)
        if not lecture.is_cut:
            if lecture.duration_s > MAX_LECTURE_S:  # says the header, which may be wrong
                sum(1 for _ in _blocks(_file(database, leased, lecture), give_way))
            _cut(campus, leased, lecture, give_way)
        _erase_upload(database, leased, give_way)


def _cut(campus: Campus, leased: JobRow, lecture: LectureRow, give_way: Callable[[], None]) -> None:
    database = campus.database
    # Few formats can be entered at an exact sample, so a second try decodes what it passes over.
    resumed_at_s = lecture.stored_until_s
    first_sample, sample_count = round(resumed_at_s * SAMPLE_RATE_HZ), 0
    segmenter, found = Segmenter(), list[SpeechSegment]()

    def save(speeches: Sequence[SpeechSegment], *, last: bool) -> LectureRow:
        searched_until_s = sample_count / SAMPLE_RATE_HZ
        with database.writing() as session:
            job, current = _unchanged(session, leased, lecture)
            for speech in speeches:
                _store(session, job, current, speech, resumed_at_s)
            if searched_until_s > current.searched_until_s:
                # Only tries that get no further count against it.
                current.searched_until_s, job.attempts = searched_until_s, 1
            if last:
                current.is_cut, current.duration_s = True, searched_until_s
        campus.queue.announce(len(speeches))
        return current

    for number, block in enumerate(_blocks(_file(database, leased, lecture), give_way), 1):
        unseen = block[max(0, first_sample - sample_count) :]
        found += at_low_priority(partial(segmenter.push, unseen))
        sample_count += len(block)
        if number % BLOCKS_PER_STEP == 0 and sample_count > first_sample:
            lecture, found = save(found, last=False), []
    save(found + segmenter.finish(), last=True)


def _blocks(file: BinaryIO, give_way: Callable[[], None]) -> Iterator[Samples]:
    try:
        for number, block in enumerate(decode(file, max_seconds=MAX_LECTURE_S), 1):
            yield block
            if number % BLOCKS_PER_STEP == 0:
                give_way()
    except TooLarge:
        raise TooLarge(f"The recording is too long. {LECTURE_LIMITS}") from None


def _store(
    session: Session, job: JobRow, lecture: LectureRow, speech: SpeechSegment, offset_s: float
) -> None:
    segment = SegmentRow(
        recording_id=job.recording_id,
        start_s=offset_s + speech.start_s,
        pcm16=to_pcm16(speech.samples),
    )
    session.add(job.hearing(JobKind.HEAR_LECTURE, segment))
    lecture.speech_s += speech.end_s - speech.start_s
    lecture.stored_until_s = offset_s + speech.end_s


def _erase_upload(database: Database, leased: JobRow, give_way: Callable[[], None]) -> None:
    while True:
        with database.writing_in_bulk() as session:
            job, lecture = _still_wanted(session, leased)
            if not job_queries.erase_some_chunks(session, job.recording_id):
                complete(session, job, lecture)
                return
        give_way()


@contextmanager
def _failing_if_unusable(database: Database, leased: JobRow) -> Iterator[None]:
    with suppress(_Overtaken):
        try:
            yield
        except (BadInput, TooLarge) as error:
            with database.writing() as session:
                _job, lecture = _still_wanted(session, leased)
                if not lecture.is_cut:  # or another worker erased the file under this one
                    fail(session, lecture, str(error))


def _lecture(database: Database, leased: JobRow) -> LectureRow:
    with database.reading() as session:
        _job, lecture = _still_wanted(session, leased)
        return lecture


def _still_wanted(session: Session, leased: JobRow) -> tuple[JobRow, LectureRow]:
    job = session.get(JobRow, leased.id)
    if job is None or job.kind != leased.kind or job.recording.lecture is None:
        raise _Overtaken
    return job, job.recording.lecture


def _unchanged(session: Session, leased: JobRow, seen: LectureRow) -> tuple[JobRow, LectureRow]:
    job, lecture = _still_wanted(session, leased)
    if lecture.is_cut or lecture.stored_until_s != seen.stored_until_s:
        raise _Overtaken
    return job, lecture


def _file(database: Database, leased: JobRow, lecture: LectureRow) -> BinaryIO:
    return open_upload(database, leased.recording_id, lecture.size_bytes)
