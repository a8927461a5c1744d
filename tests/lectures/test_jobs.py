import io
import json

import av
import numpy as np
import pytest
from kesheng.samples import lecture as sample
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.audio.decode import decode
from kesheng.audio.segmenter import find_speech
from kesheng.courses.catalogue import save_vocabulary
from kesheng.feedback.intake import Submission
from kesheng.jobs.runner import MAX_ATTEMPTS
from kesheng.lectures import cutting, library, transcripts, uploads
from kesheng.settings import Settings
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import utc_now
from kesheng.store.speech_schema import RecordingRow, SegmentRow
from kesheng.transcription.capacity import seconds_to_catch_up
from kesheng.transcription.vocabulary import InformedRecognizer
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    PRAISE,
    Scripted,
    bytes_stored,
    clip,
    lapse_leases,
    open_lesson,
    read_receipt,
    report_a_worker,
    run_next,
    silence,
    submit,
    sweep,
    traces,
    upload_lecture,
    waiting_jobs,
    work_off,
)

pytestmark = on_both_back_ends

LECTURE = sample().path.read_bytes()
COMMENT = clip("complaint_pace").path.read_bytes()


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def speech_starts_s():
    return [speech.start_s for speech in find_speech(decode(sample().path))]


@pytest.fixture
def upload(database, lesson):
    return lambda audio=LECTURE: upload_lecture(database, lesson.course_id, audio)


def standing(database, lecture_id):
    return library.read_lecture(database, COMMAND_LINE, lecture_id)


def passages(database, lecture_id):
    return transcripts.read_transcript(database, COMMAND_LINE, lecture_id).passages


def count(database, table):
    with database.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


def at_block(monkeypatch, number, happening):
    """Have something happen each time that a lecture has been decoded this far."""

    def interrupted(file, **limits):
        for index, block in enumerate(decode(file, **limits)):
            if index == number:
                happening()
            yield block

    monkeypatch.setattr(cutting, "decode", interrupted)


def die():
    raise Killed


def as_mp4(path):
    """Its index comes after its sound, as in a phone's video."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        track = container.add_stream("aac", rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.concatenate(list(decode(path)))[None], "fltp", "mono")
        frame.sample_rate = 16_000
        container.mux(track.encode(frame) + track.encode(None))
    return file.getvalue()


def test_an_mp4_in_many_chunks_is_transcribed_and_its_audio_erased(
    database, upload, whisper, monkeypatch
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 5000)
    audio = as_mp4(clip("complaint_pace").path)
    lecture_id = upload(audio)
    run_next(database, times=2)
    with database.reading() as session:
        speech = b"".join(session.scalars(select(SegmentRow.pcm16)))
    assert traces(speech, bytes_stored(database))

    work_off(database, whisper)
    sweep(database, utc_now())

    assert standing(database, lecture_id).status == "done"
    assert "太快" in transcripts.render(database, COMMAND_LINE, lecture_id, "srt")[1]
    on_disk = bytes_stored(database)
    assert (traces(audio, on_disk), traces(speech, on_disk)) == (0, 0)


def test_cutting_stays_only_so_far_ahead_of_hearing(database, upload, speech_starts_s, monkeypatch):
    monkeypatch.setattr(cutting, "SPEECH_AHEAD_S", 5)
    lecture_id = upload()

    run_next(database, times=2)
    assert 0 < count(database, SegmentRow) < len(speech_starts_s)
    assert not cutting.has_room_to_cut(database)
    work_off(database, Scripted("好"))

    starts_s = [passage.start_s for passage in passages(database, lecture_id)]
    assert starts_s == pytest.approx(speech_starts_s, abs=0.3)
    assert cutting.has_room_to_cut(database)


def test_a_comment_overtakes_the_segments(database, upload, send):
    upload()
    run_next(database, times=2)
    segment_count = len(waiting_jobs(database))

    receipt = send(COMMENT)
    while read_receipt(database, receipt).status == "pending":
        run_next(database, Scripted(PRAISE))

    assert len(waiting_jobs(database)) == segment_count > 2


def test_a_killed_worker_is_taken_up_where_it_stopped(
    database, upload, speech_starts_s, monkeypatch
):
    lecture_id = upload()
    run_next(database)
    with monkeypatch.context() as patch:
        at_block(patch, 32, die)
        with pytest.raises(Killed):
            run_next(database)
    assert 0 < count(database, SegmentRow) < len(speech_starts_s)
    lapse_leases(database)

    work_off(database, Scripted("好"))

    starts_s = [passage.start_s for passage in passages(database, lecture_id)]
    assert starts_s == pytest.approx(speech_starts_s, abs=0.3)


def test_two_workers_that_cut_one_lecture_store_it_once(
    database, upload, speech_starts_s, monkeypatch
):
    lecture_id = upload()

    def another_worker_overtakes():
        monkeypatch.setattr(cutting, "decode", decode)
        lapse_leases(database)
        run_next(database, Scripted("好"), times=len(waiting_jobs(database)))

    at_block(monkeypatch, 17, another_worker_overtakes)
    work_off(database, Scripted("好"))

    assert len(passages(database, lecture_id)) == len(speech_starts_s)
    assert standing(database, lecture_id).status == "done"


def test_a_database_that_fails_under_the_decoder_shortens_nothing(
    database, upload, speech_starts_s, monkeypatch
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 50_000)
    lecture_id, failures, get = upload(), [DatabaseUnavailable()], Session.get

    def failing_once(session, table, key, **options):
        if key[-1] == 2 and failures:
            raise failures.pop()
        return get(session, table, key, **options)

    monkeypatch.setattr(Session, "get", failing_once)
    work_off(database, Scripted("好"))

    assert (failures, len(passages(database, lecture_id))) == ([], len(speech_starts_s))


def test_a_file_that_always_kills_the_decoder_fails_visibly(database, upload, monkeypatch):
    lecture_id = upload()
    run_next(database)
    at_block(monkeypatch, 1, die)

    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            run_next(database)
        lapse_leases(database)
    run_next(database)
    sweep(database, utc_now())

    assert standing(database, lecture_id).status == "failed"
    assert not traces(LECTURE, bytes_stored(database))


def test_a_segment_that_always_fails_leaves_a_gap(database, upload, speech_starts_s):
    lecture_id = upload()
    recognizer = Scripted("开头", *[Killed()] * MAX_ATTEMPTS, "后来")

    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(Killed):
            work_off(database, recognizer)
        lapse_leases(database)
    work_off(database, recognizer)

    lecture = standing(database, lecture_id)
    assert (lecture.status, lecture.gaps) == ("done", 1)
    segments = json.loads(transcripts.render(database, COMMAND_LINE, lecture_id, "json")[1])
    texts = [segment["text"] for segment in segments["segments"]]
    assert texts == ["开头", transcripts.GAP_TEXT, *["后来"] * (len(speech_starts_s) - 2)]
    assert "未能识别" in transcripts.render(database, COMMAND_LINE, lecture_id, "srt")[1]


def test_a_wrong_file_a_long_one_and_a_silent_one_each_say_so(database, upload, monkeypatch):
    monkeypatch.setattr(cutting, "MAX_LECTURE_S", 5)
    lecture_ids = [upload(audio) for audio in (b"not audio" * 99, silence(6), silence(2))]

    work_off(database, None)
    sweep(database, utc_now())

    wrong, long, silent = (standing(database, each) for each in lecture_ids)
    assert (wrong.status, long.status, silent.status) == ("failed", "failed", "no_speech")
    assert "not audio or video" in str(wrong.failure)
    assert "6 hours" in str(long.failure)
    assert count(database, RecordingRow) == 0


def test_a_lecture_deleted_while_it_is_cut_leaves_nothing(database, upload, monkeypatch):
    lecture_id = upload()
    at_block(monkeypatch, 17, lambda: library.delete_lecture(database, COMMAND_LINE, lecture_id))

    work_off(database, None)
    sweep(database, utc_now())

    assert count(database, RecordingRow) == count(database, SegmentRow) == 0
    assert not traces(LECTURE, bytes_stored(database))


def test_progress_rises_and_time_left_falls_and_comments_feel_neither(database, lesson, upload):
    first, second = upload(), upload(COMMENT)
    run_next(database, times=2)
    assert standing(database, first).seconds_left is None
    report_a_worker(database, speed=2)
    with database.reading() as session:
        assert seconds_to_catch_up(session) == 0
    seen = [standing(database, first)]
    assert seen[0].seconds_left == pytest.approx(seen[0].duration_s / 2, abs=1)
    assert standing(database, second).seconds_left > seen[0].seconds_left

    while seen[-1].status == "pending":
        run_next(database, Scripted("好"))
        seen.append(standing(database, first))

    progress, left_s = [each.progress for each in seen], [each.seconds_left for each in seen[:-1]]
    assert (progress[0], progress[-1], progress) == (0, 1, sorted(set(progress)))
    assert left_s == sorted(left_s, reverse=True)
    room_for_one = Settings().model_copy(update={"max_waiting_recordings": 1})
    assert submit(database, lesson.id, Submission(COMMENT), room_for_one)


def test_a_courses_vocabulary_corrects_its_own_lectures_and_comments(
    database, lesson, upload, send
):
    save_vocabulary(database, COMMAND_LINE, lesson.course_id, "拉格朗日、洛必达法则")
    lecture_id, receipt = upload(COMMENT), send(COMMENT)
    elsewhere = submit(database, open_lesson(database, "大学英语").id, Submission(COMMENT))

    work_off(database, Scripted("落笔达法则讲得很好"))

    assert passages(database, lecture_id)[0].text == "洛必达法则讲得很好"
    assert "洛必达法则" in read_receipt(database, receipt).comment.text
    assert "洛必达法则" not in read_receipt(database, elsewhere).comment.text


def test_a_teachers_terms_cannot_turn_a_complaint_into_praise(database, lesson, send):
    engine, term = Scripted("老师讲得很烂"), "老师讲得很蓝"
    assert InformedRecognizer(engine, Settings(), (term,)).transcribe(None).text == term
    save_vocabulary(database, COMMAND_LINE, lesson.course_id, term)
    receipt = send(COMMENT)

    work_off(database, engine)

    assert read_receipt(database, receipt).comment.text == "老师讲得很烂"
