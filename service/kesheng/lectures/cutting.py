"""The jobs that read a lecture's file: open it, and then cut it into speech segments.

Cutting takes minutes. So every few seconds of sound it saves what it has found, for a worker that
may have to take over.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

import av
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.audio.container import audio_track, open_container
from kesheng.audio.decode import decode
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples, to_pcm16
from kesheng.audio.segmenter import Segmenter, SpeechSegment
from kesheng.audio.timeline import Timeline
from kesheng.audio.tracks import track_with_speech
from kesheng.errors import BadInput, KeshengError, TooLarge
from kesheng.lectures import hearing
from kesheng.lectures.limits import LECTURE_LIMITS, MAX_LECTURE_HOURS
from kesheng.lectures.uploads import open_upload
from kesheng.processes import at_low_priority
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import Status
from kesheng.store.speech_schema import ChunkRow, LectureRow, RecordingRow, SegmentRow
from kesheng.transcription import recordings

OPEN = jobs.Kind("open_lecture", urgency=1)
CUT = jobs.Kind("cut_lecture", urgency=2, step=1)

BLOCKS_PER_STEP = 15  # each about a second of sound
MAX_LECTURE_S = MAX_LECTURE_HOURS * 3600
# Cutting is far quicker than hearing, and an hour of cut speech takes 115 MB. So one job cuts this
# much, and none starts while this much is unheard.
SPEECH_AHEAD_S = 3600


class _Overtaken(Exception):
    """The lecture was deleted, or another worker has got further with it."""


def open_lecture(database: Database, lecture_id: str) -> None:
    """This is a quick job of its own, so that a wrong file is named before hours of others."""
    with _failing_if_unusable(database, lecture_id):
        seen, declared_s = _lecture(database, lecture_id), 0.0
        if not seen.is_cut:
            with open_container(_file(database, seen)) as container:
                audio_track(container, seen.track)
                declared_s = max(0, (container.duration or 0) / av.time_base)
        with database.writing() as session:
            lecture, recording = _pending(session, lecture_id)
            lecture.duration_s = lecture.duration_s or declared_s
            jobs.defer(session, CUT, lecture_id, turn=recording.turn or 0)


def has_room_to_cut(database: Database) -> bool:
    unheard = select(func.sum(LectureRow.speech_s - LectureRow.heard_s))
    with database.reading() as session:
        unheard_s = session.scalar(unheard.where(LectureRow.status == Status.PENDING))
    return (unheard_s or 0) < SPEECH_AHEAD_S


def cut_lecture(database: Database, lecture_id: str) -> None:
    with _failing_if_unusable(database, lecture_id):
        lecture = _lecture(database, lecture_id)
        if lecture.track is None and not lecture.is_cut:
            lecture = _choose_track(database, lecture)
        if lecture.duration_s > MAX_LECTURE_S and not lecture.searched_until_s:
            sum(1 for _ in _blocks(database, lecture, Timeline()))  # since the header may be wrong
        if lecture.is_cut or _cut(database, lecture).is_cut:
            _erase_file(database, lecture_id)


def fail(database: Database, lecture_id: str, error: KeshengError) -> None:
    with suppress(_Overtaken), database.writing() as session:
        lecture, _recording = _pending(session, lecture_id)
        if not lecture.is_cut:  # or another worker erased the file under this one
            hearing.fail(session, lecture, error.message)


def requeue(database: Database) -> None:
    """Give each pending lecture the jobs that it lacks."""
    with database.reading() as session:
        queued = jobs.unfinished(session)
    is_being_cut = LectureRow.id.in_(select(queued.c.subject).where(queued.c.kind == CUT.name))
    has_file = RecordingRow.id.in_(select(ChunkRow.recording_id))
    has_speech = RecordingRow.id.in_(select(SegmentRow.recording_id))
    lectures = select(LectureRow.id, RecordingRow.turn).join_from(LectureRow, RecordingRow)
    jobs.defer_missing(database, OPEN, lectures.where(has_file | ~has_speech, ~is_being_cut))
    segments = select(SegmentRow.id, RecordingRow.turn).join_from(SegmentRow, RecordingRow)
    jobs.defer_missing(database, hearing.HEAR, segments.join(LectureRow))


def _choose_track(database: Database, lecture: LectureRow) -> LectureRow:
    choose = partial(track_with_speech, _file(database, lecture), max_seconds=MAX_LECTURE_S)
    track = at_low_priority(choose)
    with database.writing() as session:
        current, _recording = _pending(session, lecture.id)
        current.track = current.track or track
    return current


def _cut(database: Database, lecture: LectureRow) -> LectureRow:
    """Go on from the last stored segment, and return the lecture as this leaves it."""
    # Few formats can be entered at an exact sample, so this decodes what it passes over.
    resumed_at_s, enough_s = lecture.stored_until_s, lecture.speech_s + SPEECH_AHEAD_S
    first_sample, sample_count = round(resumed_at_s * SAMPLE_RATE_HZ), 0
    segmenter, timeline, found = Segmenter(), Timeline(), list[SpeechSegment]()

    def save(speeches: Sequence[SpeechSegment], *, last: bool) -> LectureRow:
        with database.writing() as session:
            current, recording = _pending(session, lecture.id)
            if current.is_cut or current.stored_until_s != lecture.stored_until_s:
                raise _Overtaken
            _store(session, current, recording, speeches, resumed_at_s, timeline)
            reached_s = timeline.player_s(sample_count / SAMPLE_RATE_HZ)
            current.searched_until_s = max(current.searched_until_s, reached_s)
            if last:
                current.is_cut, current.duration_s = True, reached_s
            elif current.speech_s >= enough_s:
                jobs.defer(session, CUT, current.id, turn=recording.turn or 0)
        return current

    for number, block in enumerate(_blocks(database, lecture, timeline), 1):
        unseen = block[max(0, first_sample - sample_count) :]
        found += at_low_priority(partial(segmenter.push, unseen))
        sample_count += len(block)
        if number % BLOCKS_PER_STEP == 0 and sample_count > first_sample:
            lecture, found = save(found, last=False), []
            if lecture.speech_s >= enough_s:
                return lecture
    return save(found + segmenter.finish(), last=True)


def _blocks(database: Database, lecture: LectureRow, timeline: Timeline) -> Iterator[Samples]:
    file = _file(database, lecture)
    try:
        yield from decode(file, max_seconds=MAX_LECTURE_S, track=lecture.track, timeline=timeline)
    except TooLarge:
        raise TooLarge("The recording is too long. {limits}", limits=LECTURE_LIMITS) from None


def _store(
    session: Session,
    lecture: LectureRow,
    recording: RecordingRow,
    speeches: Sequence[SpeechSegment],
    offset_s: float,
    timeline: Timeline,
) -> None:
    for speech in speeches:
        start_s, pcm16 = timeline.player_s(offset_s + speech.start_s), to_pcm16(speech.samples)
        session.add(segment := SegmentRow(recording=recording, start_s=start_s, pcm16=pcm16))
        session.flush()
        jobs.defer(session, hearing.HEAR, segment.id, turn=recording.turn or 0)
        lecture.speech_s += speech.end_s - speech.start_s
        lecture.stored_until_s = offset_s + speech.end_s


def _erase_file(database: Database, lecture_id: str) -> None:
    while True:
        with database.writing_in_bulk() as session:
            lecture, recording = _pending(session, lecture_id)
            if not recordings.erase_some_chunks(session, recording.id):
                hearing.finish_if_complete(session, lecture, recording.id)
                return


@contextmanager
def _failing_if_unusable(database: Database, lecture_id: str) -> Iterator[None]:
    try:
        with suppress(_Overtaken):
            yield
    except (BadInput, TooLarge) as error:
        fail(database, lecture_id, error)


def _lecture(database: Database, lecture_id: str) -> LectureRow:
    with database.reading() as session:
        return _pending(session, lecture_id)[0]


def _pending(session: Session, lecture_id: str) -> tuple[LectureRow, RecordingRow]:
    lecture = get_row(session, LectureRow, lecture_id)
    if lecture is None or lecture.recording_id is None:
        raise _Overtaken
    return lecture, session.get_one(RecordingRow, lecture.recording_id)


def _file(database: Database, lecture: LectureRow) -> BinaryIO:
    return open_upload(database, str(lecture.recording_id), lecture.size_bytes)
