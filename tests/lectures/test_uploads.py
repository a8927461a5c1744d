import os
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.errors import Conflict, TooLarge, Unavailable
from kesheng.lectures import uploads
from kesheng.store.schema import utc_now
from tests.servers import on_both_back_ends
from tests.service_helpers import bytes_stored, sweep, traces

pytestmark = on_both_back_ends

DATA = Random(0).randbytes(100_000)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 20_000)


def test_a_stored_file_reads_back_from_anywhere(database):
    with uploads.receiving(database, 0) as upload:
        for start in range(0, len(DATA), 7001):
            upload.write(DATA[start : start + 7001])
        with database.writing() as session:
            recording = upload.keep(session)
    file = uploads.open_upload(database, recording.id, len(DATA))

    @settings(max_examples=30, suppress_health_check=[HealthCheck.too_slow])
    @given(st.integers(0, len(DATA)))
    def reads_the_last(count):
        assert file.seek(-count, os.SEEK_END) == file.tell() == len(DATA) - count
        assert file.read() == DATA[len(DATA) - count :]

    reads_the_last()


def test_a_file_that_grows_past_the_limit_is_stopped_and_erased(database, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_LECTURE_BYTES", len(DATA))

    def send():
        with uploads.receiving(database, 0) as upload:
            upload.write(DATA)
            assert traces(DATA, bytes_stored(database))
            upload.write(b"!")

    with pytest.raises(TooLarge, match="4 GB"):
        send()
    sweep(database, utc_now())

    assert not traces(DATA, bytes_stored(database))


def test_what_a_dead_server_was_receiving_is_erased(database):
    with uploads.receiving(database, 0) as abandoned:
        abandoned.write(DATA)
    sweep(database, utc_now())
    assert traces(DATA, bytes_stored(database))

    sweep(database, utc_now() + uploads.ABANDONED_AFTER)

    assert not traces(DATA, bytes_stored(database))
    with pytest.raises(Conflict, match="stalled"):
        abandoned.write(DATA)


def test_the_room_of_an_erased_file_is_used_again(database, back_end):
    def size_with_one_file():
        with uploads.receiving(database, 0) as upload:
            upload.write(DATA)
        database.scrub()
        size = database.path.stat().st_size if back_end == "sqlite" else database.room_bytes()
        sweep(database, utc_now() + uploads.ABANDONED_AFTER)
        return size

    assert size_with_one_file() == size_with_one_file() != database.room_bytes()


def test_a_file_is_refused_before_it_takes_the_room_that_comments_need(database, monkeypatch):
    monkeypatch.setattr(database, "room_bytes", lambda: uploads.SPARE_DISK_BYTES + 1000)

    with pytest.raises(Unavailable, match="disk"), uploads.receiving(database, 1001):
        pytest.fail("Its body must not be read.")
    with pytest.raises(Unavailable, match="disk"), uploads.receiving(database, 0) as upload:
        upload.write(DATA)
