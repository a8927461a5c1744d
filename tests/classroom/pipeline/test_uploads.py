import os
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.classroom.pipeline import uploads
from kesheng.classroom.sweep import sweep
from kesheng.errors import Conflict, TooLarge, Unavailable
from kesheng.store.schema import utc_now
from tests.classroom_helpers import bytes_stored, traces
from tests.servers import on_both_back_ends

pytestmark = on_both_back_ends

DATA = Random(0).randbytes(100_000)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 20_000)


def test_a_stored_file_reads_back_from_anywhere(campus):
    with uploads.receiving(campus.database, 0) as upload:
        for start in range(0, len(DATA), 7001):
            upload.write(DATA[start : start + 7001])
        with campus.database.writing() as session:
            recording = upload.keep(session)
    file = uploads.open_upload(campus.database, recording.id, len(DATA))

    @settings(max_examples=30, suppress_health_check=[HealthCheck.too_slow])
    @given(st.integers(0, len(DATA)))
    def reads_the_last(count):
        assert file.seek(-count, os.SEEK_END) == file.tell() == len(DATA) - count
        assert file.read() == DATA[len(DATA) - count :]

    reads_the_last()


def test_a_file_that_grows_past_the_limit_is_stopped_and_erased(campus, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_LECTURE_BYTES", len(DATA))

    def send():
        with uploads.receiving(campus.database, 0) as upload:
            upload.write(DATA)
            assert traces(DATA, bytes_stored(campus))
            upload.write(b"!")

    with pytest.raises(TooLarge, match="4 GB"):
        send()
    sweep(campus, utc_now())

    assert not traces(DATA, bytes_stored(campus))


def test_what_a_dead_server_was_receiving_is_erased(campus):
    with uploads.receiving(campus.database, 0) as abandoned:
        abandoned.write(DATA)
    sweep(campus, utc_now())
    assert traces(DATA, bytes_stored(campus))

    sweep(campus, utc_now() + uploads.ABANDONED_AFTER)

    assert not traces(DATA, bytes_stored(campus))
    with pytest.raises(Conflict, match="stalled"):
        abandoned.write(DATA)


def test_the_room_of_an_erased_file_is_used_again(campus, back_end):
    def size_with_one_file():
        with uploads.receiving(campus.database, 0) as upload:
            upload.write(DATA)
        campus.database.scrub()
        database = campus.database
        size = database.path.stat().st_size if back_end == "sqlite" else database.room_bytes()
        sweep(campus, utc_now() + uploads.ABANDONED_AFTER)
        return size

    assert size_with_one_file() == size_with_one_file() != campus.database.room_bytes()


def test_a_file_is_refused_before_it_takes_the_room_that_comments_need(campus, monkeypatch):
    monkeypatch.setattr(campus.database, "room_bytes", lambda: uploads.SPARE_DISK_BYTES + 1000)

    with pytest.raises(Unavailable, match="disk"), uploads.receiving(campus.database, 1001):
        pytest.fail("Its body must not be read.")
    with pytest.raises(Unavailable, match="disk"), uploads.receiving(campus.database, 0) as upload:
        upload.write(DATA)
