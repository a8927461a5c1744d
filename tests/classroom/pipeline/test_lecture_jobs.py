import io
import json
from dataclasses import replace

import av
import numpy as np
import pytest
from kesheng.samples import lecture as sample
from sqlalchemy import func, select

from kesheng.audio.decode import decode
from kesheng.audio.segmenter import find_speech
from kesheng.classroom.comments import read_receipt
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.lectures import library, transcripts
from kesheng.classroom.pipeline import leases, lecture_cutting, uploads
from kesheng.classroom.pipeline.jobs import run_leased
from kesheng.classroom.pipeline.pulse import seconds_to_catch_up
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.classroom.staff.course_vocabulary import save_terms
from kesheng.classroom.sweep import sweep
from kesheng.classroom.vocabulary import with_vocabulary
from kesheng.speech.recognizer import Utterance
from kesheng.store import job_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import LECTURE_JOBS, JobRow, RecordingRow, SegmentRow, WorkerRow, utc_now
from tests.classroom_helpers import (
    PRAISE,
    Scripted,
    bytes_stored,
    clip,
    lapse_leases,
    open_lesson,
    run_next,
    silence,
    traces,
    upload_lecture,
    work_off,
)
from tests.servers import on_both_back_ends

pytestmark = on_both_back_ends

LECTURE = sample().path.read_bytes()
COMMENT = clip("complaint_pace").path.read_bytes()


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def speech_starts_s():
    return [speech.start_s for speech in find_speech(decode(sample().path))]


@pytest.fixture
def upload(campus, lesson):
    return lambda audio=LECTURE: upload_lecture(campus, lesson.course_id, audio)


def standing(campus, lecture_id):
    return library.read_lecture(campus, COMMAND_LINE, lecture_id)


def passages(campus, lecture_id):
    return transcripts.read_transcript(campus, COMMAND_LINE, lecture_id).passages


def count(campus, table):
    with campus.database.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


def at_block(monkeypatch, number, happening):
    """Have something happen each time that a lecture has been decoded this far."""

    def interrupted(file, **limits):
        for index, block in enumerate(decode(file, **limits)):
            if index == number:
                happening()
            yield block

    monkeypatch.setattr(lecture_cutting, "decode", interrupted)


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
    campus, upload, whisper, monkeypatch
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 5000)
    audio = as_mp4(clip("complaint_pace").path)
    lecture_id = upload(audio)
    run_next(campus, times=2)
    with campus.database.reading() as session:
        speech = b"".join(session.scalars(select(SegmentRow.pcm16)))
    assert traces(speech, bytes_stored(campus))

    work_off(campus, whisper)
    sweep(campus, utc_now())

    assert standing(campus, lecture_id).status == "done"
    assert "太快" in transcripts.render(campus, COMMAND_LINE, lecture_id, "srt")[1]
    on_disk = bytes_stored(campus)
    assert (traces(audio, on_disk), traces(speech, on_disk)) == (0, 0)


def test_a_comment_does_not_wait_for_a_lecture_to_be_cut(campus, upload, send, monkeypatch):
    upload()
    receipts, statuses = [], []

    def interrupted(file, **limits):
        receipts.append(send(COMMENT))
        yield from decode(file, **limits)
        statuses.append(read_receipt(campus, receipts[0]).status)

    monkeypatch.setattr(lecture_cutting, "decode", interrupted)
    run_next(campus, Scripted(PRAISE), times=2)

    assert statuses == ["done"]


def test_a_comment_overtakes_the_segments(campus, upload, send):
    upload()
    run_next(campus, times=2)
    segment_count = count(campus, JobRow)

    receipt = send(COMMENT)
    while read_receipt(campus, receipt).status == "pending":
        run_next(campus, Scripted(PRAISE))

    assert count(campus, JobRow) == segment_count > 2


def test_a_killed_worker_is_taken_up_where_it_stopped(campus, upload, speech_starts_s, monkeypatch):
    lecture_id = upload()
    run_next(campus)
    with monkeypatch.context() as patch:
        at_block(patch, 32, die)
        with pytest.raises(Killed):
            run_next(campus)
    assert 0 < count(campus, SegmentRow) < len(speech_starts_s)
    lapse_leases(campus)

    work_off(campus, Scripted("好"))

    starts_s = [passage.start_s for passage in passages(campus, lecture_id)]
    assert starts_s == pytest.approx(speech_starts_s, abs=0.3)


def test_two_workers_that_cut_one_lecture_store_it_once(
    campus, upload, speech_starts_s, monkeypatch
):
    lecture_id = upload()

    def another_worker_overtakes():
        monkeypatch.setattr(lecture_cutting, "decode", decode)
        lapse_leases(campus)
        run_next(campus, Scripted("好"), times=count(campus, JobRow))

    at_block(monkeypatch, 17, another_worker_overtakes)
    work_off(campus, Scripted("好"))

    assert len(passages(campus, lecture_id)) == len(speech_starts_s)
    assert standing(campus, lecture_id).status == "done"


def test_a_database_that_fails_under_the_decoder_shortens_nothing(
    campus, upload, speech_starts_s, monkeypatch
):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 50_000)
    lecture_id, failures, chunk_data = upload(), [DatabaseUnavailable()], job_queries.chunk_data

    def failing_once(session, recording_id, position):
        if position == 2 and failures:
            raise failures.pop()
        return chunk_data(session, recording_id, position)

    monkeypatch.setattr(job_queries, "chunk_data", failing_once)
    work_off(campus, Scripted("好"))

    assert (failures, len(passages(campus, lecture_id))) == ([], len(speech_starts_s))


def test_a_file_that_always_kills_the_decoder_fails_visibly(campus, upload, monkeypatch):
    lecture_id = upload()
    run_next(campus)
    at_block(monkeypatch, 1, die)

    for _ in range(leases.MAX_ATTEMPTS):
        with pytest.raises(Killed):
            run_next(campus)
        lapse_leases(campus)
    run_next(campus)
    sweep(campus, utc_now())

    assert "damaged" in standing(campus, lecture_id).failure
    assert not traces(LECTURE, bytes_stored(campus))


def test_a_comment_that_kills_the_worker_costs_the_lecture_no_attempt(campus, upload, send):
    upload()
    run_next(campus)
    cutting = leases.take_next_lease(campus, LECTURE_JOBS)
    send(COMMENT)

    with pytest.raises(Killed):
        run_leased(campus, Scripted(Killed()), cutting)

    with campus.database.reading() as session:
        assert session.get_one(JobRow, cutting.id).attempts == 0


def test_a_segment_that_always_fails_leaves_a_gap(campus, upload, speech_starts_s):
    lecture_id = upload()
    recognizer = Scripted("开头", *[Killed()] * leases.MAX_ATTEMPTS, "后来")

    for _ in range(leases.MAX_ATTEMPTS):
        with pytest.raises(Killed):
            work_off(campus, recognizer)
        lapse_leases(campus)
    work_off(campus, recognizer)

    lecture = standing(campus, lecture_id)
    assert (lecture.status, lecture.gaps) == ("done", 1)
    segments = json.loads(transcripts.render(campus, COMMAND_LINE, lecture_id, "json")[1])
    texts = [segment["text"] for segment in segments["segments"]]
    assert texts == ["开头", transcripts.GAP_TEXT, *["后来"] * (len(speech_starts_s) - 2)]
    assert "未能识别" in transcripts.render(campus, COMMAND_LINE, lecture_id, "srt")[1]


def test_a_wrong_file_a_long_one_and_a_silent_one_each_say_so(campus, upload, monkeypatch):
    monkeypatch.setattr(lecture_cutting, "MAX_LECTURE_S", 5)
    lecture_ids = [upload(audio) for audio in (b"not audio" * 99, silence(6), silence(2))]

    work_off(campus, None)
    sweep(campus, utc_now())

    wrong, long, silent = (standing(campus, each) for each in lecture_ids)
    assert (wrong.status, long.status, silent.status) == ("failed", "failed", "no_speech")
    assert "not audio or video" in wrong.failure
    assert "6 hours" in long.failure
    assert count(campus, RecordingRow) == 0


def test_a_lecture_deleted_while_it_is_cut_leaves_nothing(campus, upload, monkeypatch):
    lecture_id = upload()
    at_block(monkeypatch, 17, lambda: library.delete_lecture(campus, COMMAND_LINE, lecture_id))

    work_off(campus, None)
    sweep(campus, utc_now())

    assert count(campus, RecordingRow) == count(campus, SegmentRow) == 0
    assert not traces(LECTURE, bytes_stored(campus))


def test_progress_rises_and_time_left_falls_and_comments_feel_neither(campus, lesson, upload):
    first, second = upload(), upload(COMMENT)
    run_next(campus, times=2)
    assert standing(campus, first).seconds_left is None
    with campus.database.writing() as session:
        session.add(WorkerRow(id="worker", seen_at=utc_now(), audio_s_per_s=2))
    with campus.database.reading() as session:
        assert seconds_to_catch_up(session) == 0
    seen = [standing(campus, first)]
    assert seen[0].seconds_left == pytest.approx(seen[0].duration_s / 2, abs=1)
    assert standing(campus, second).seconds_left > seen[0].seconds_left

    while seen[-1].status == "pending":
        run_next(campus, Scripted("好"))
        seen.append(standing(campus, first))

    progress, left_s = [each.progress for each in seen], [each.seconds_left for each in seen[:-1]]
    assert (progress[0], progress[-1], progress) == (0, 1, sorted(set(progress)))
    assert left_s == sorted(left_s, reverse=True)
    room_for_one = campus.settings.model_copy(update={"max_waiting_recordings": 1})
    assert submit(replace(campus, settings=room_for_one), lesson.id, Submission(COMMENT))


def test_a_courses_vocabulary_corrects_its_own_lectures_and_comments(campus, lesson, upload, send):
    save_terms(campus, COMMAND_LINE, lesson.course_id, "拉格朗日、洛必达法则")
    lecture_id, receipt = upload(COMMENT), send(COMMENT)
    elsewhere = submit(campus, open_lesson(campus, "大学英语").id, Submission(COMMENT))

    work_off(campus, Scripted("落笔达法则讲得很好"))

    assert passages(campus, lecture_id)[0].text == "洛必达法则讲得很好"
    assert "洛必达法则" in read_receipt(campus, receipt).comment.text
    assert "洛必达法则" not in read_receipt(campus, elsewhere).comment.text


def test_a_teachers_terms_cannot_turn_a_complaint_into_praise(campus, lesson, send):
    engine, term = Scripted("老师讲得很烂"), "讲得很赞"
    engine.transcribe_expecting = lambda _samples, terms: Utterance(f"老师{terms[0]}")
    assert with_vocabulary(engine, (term,)).transcribe(None).text == "老师讲得很赞"
    save_terms(campus, COMMAND_LINE, lesson.course_id, term)
    receipt = send(COMMENT)

    work_off(campus, engine)

    assert read_receipt(campus, receipt).comment.text == "老师讲得很烂"
