"""A real `kesheng serve` on SQLite, with a full disk, and clips that crash native code."""

import io

import numpy as np
import psutil
import pytest
import soundfile
from sqlalchemy import update

from kesheng.audio.decode import decode
from kesheng.audio.pcm import SAMPLE_RATE_HZ
from kesheng.jobs.runner import MAX_ATTEMPTS
from kesheng.store.job_schema import JobRow
from tests.faults.full_disk import fill, fill_it_while_comments_wait, small_disk
from tests.faults.installation import AUDIO, Installation, all_counted_once, needs_linux
from tests.service_helpers import PRAISE, bytes_on_disk, traces

pytestmark = needs_linux


@pytest.fixture(scope="module")
def disk():
    with small_disk() as folder:
        yield folder


@pytest.fixture(scope="module")
def installation(tmp_path_factory, disk):
    with Installation(tmp_path_factory.mktemp("machine"), home=disk / "home") as running:
        running.serve()
        yield running


def clipped_speech():
    samples = np.concatenate(list(decode(io.BytesIO(AUDIO))))
    file = io.BytesIO()
    clipped = np.clip(1.5 * samples / abs(samples).max(), -1, 1)
    soundfile.write(file, clipped, SAMPLE_RATE_HZ, format="WAV")
    return file.getvalue()


def test_a_clip_that_crashes_the_decoder_is_refused(installation):
    students = installation.open_class()

    refusal = students.post(AUDIO + b"crash the decoder")
    students.speak(3)

    assert (refusal.status_code, "crashes the decoder" in refusal.text) == (422, True)
    assert students.outcome() == all_counted_once(3)


def test_a_clip_that_crashes_the_engine_fails_and_the_rest_go_on(installation):
    students, poison = installation.open_class(), clipped_speech()
    crashes = installation.levers / "crashes"
    with installation.stalling() as await_stalled:
        assert students.post(poison).status_code == 202
        (worker_id,) = await_stalled(1)
        assert psutil.Process(worker_id).rlimit(psutil.RLIMIT_CORE) == (0, 0)
        crashes.write_bytes(b"")
        (installation.levers / "crash on clipped sound").touch()
        # Each new worker takes seconds to start, so make this the last attempt but one.
        with installation.database.writing() as session:
            session.execute(update(JobRow).values(attempts=MAX_ATTEMPTS - 2))
        students.speak(3)

    assert students.outcome() == (4, 3, ["failed", PRAISE, PRAISE, PRAISE])
    assert crashes.read_bytes() == b".."
    installation.eventually(lambda: not traces(poison, bytes_on_disk(installation.home)))
    assert not traces(poison, bytes_on_disk(installation.folder))


def test_the_disk_fills(installation, disk):
    students = fill_it_while_comments_wait(installation, disk)

    assert students.outcome() == all_counted_once(len(students.receipts))
    assert "disk is full" in installation.logs
    installation.eventually(lambda: not traces(AUDIO, bytes_on_disk(disk)))
    assert not traces(AUDIO, bytes_on_disk(installation.folder))


def test_a_withdrawal_erases_on_a_disk_that_another_program_keeps_full(installation, disk):
    if not disk.is_mount():
        pytest.skip("this user may not mount a tmpfs")
    students, words = installation.open_class(), "这句话我想收回去"

    def write(text):
        return installation.call("POST", students.comments, json={"text": text})

    with installation.stalling() as await_stalled:
        receipts = write(words).json()["receipt"], students.post().json()["receipt"]
        await_stalled(1)
        assert words.encode() in bytes_on_disk(disk)

        for receipt in receipts:
            fill(disk)
            assert installation.readiness() == 503
            assert installation.call("DELETE", f"/receipts/{receipt}").status_code == 204
            assert write(PRAISE).status_code == 503

        left = bytes_on_disk(installation.home)
        assert (words.encode() in left, traces(AUDIO, left)) == (False, 0)
    (disk / "filler").unlink()
    assert write(PRAISE).ok
