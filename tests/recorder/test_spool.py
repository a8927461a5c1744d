import io
import os
import time

import numpy as np
import pytest
import soundfile

from kesheng.audio.pcm import SAMPLE_RATE_HZ, to_pcm16
from kesheng.feedback.limits import MAX_AUDIO_BYTES, MAX_AUDIO_SECONDS
from kesheng.recorder import spool as spool_module
from kesheng.recorder.client import Address
from kesheng.recorder.spool import KEEP_DAYS, Spool
from tests.audio.recordings import clip_named, speech

LESSON = Address.typed("127.0.0.1:1").of_lesson("ABCD2345")


@pytest.fixture
def spool(tmp_path):
    spool = Spool(tmp_path / "课声")
    spool.add(LESSON, speech())
    return spool


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_a_comment_is_found_again_whole_and_small(spool):
    [comment] = Spool(spool.folder.parent).waiting()
    assert comment.destination == LESSON
    stored, rate_hz = soundfile.read(io.BytesIO(comment.audio()))
    assert rate_hz == SAMPLE_RATE_HZ
    np.testing.assert_allclose(stored, speech(), rtol=0, atol=2**-15)
    assert len(comment.audio()) < 0.7 * len(to_pcm16(speech()))


def test_nothing_in_a_comment_tells_when_it_was_spoken(spool):
    spool.add(LESSON, speech()[::2])
    time.sleep(1.1)  # a time stamp may count whole seconds
    spool.add(LESSON, speech())
    contents = [comment.path.read_bytes() for comment in spool.waiting()]
    assert (len(contents), len(set(contents))) == (3, 2)


def test_even_pure_noise_fits_the_server_and_twelve_hours_of_it_the_spool(tmp_path):
    noise = np.random.default_rng(0).uniform(-1, 1, MAX_AUDIO_SECONDS * SAMPLE_RATE_HZ)
    spool = Spool(tmp_path)
    spool.add(LESSON, noise.astype(np.float32))
    size = spool.waiting()[0].path.stat().st_size
    assert size < MAX_AUDIO_BYTES / 3
    assert size * 12 * 3600 / MAX_AUDIO_SECONDS < spool_module.MAX_BYTES


def test_a_comment_that_an_earlier_release_left_is_found_unchanged(tmp_path):
    """Its Ogg Opus is passed on as it is, whatever encoded it."""
    audio = clip_named("praise_practical").path.read_bytes()
    line = b'{"server":"http://127.0.0.1:1","join_code":"ABCD2345","certificate":null}\n'
    spool = Spool(tmp_path)
    (spool.folder / f"{'0f' * 16}.comment").write_bytes(line + audio)
    age(spool.folder / f"{'0f' * 16}.comment", 3600)
    assert spool.erase_stale() == 0
    [comment] = spool.waiting()
    assert (comment.destination, comment.key, comment.audio()) == (LESSON, "0f" * 16, audio)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_only_the_owner_can_read_it(spool):
    for path in [spool.folder.parent, spool.folder, *spool.folder.iterdir()]:
        assert path.stat().st_mode & 0o077 == 0


def test_what_is_half_written_damaged_or_old_is_erased_and_never_sent(spool):
    [old] = spool.waiting()
    age(old.path, KEEP_DAYS * 24 * 3600 + 60)
    spool.add(LESSON, speech())
    [recent] = set(spool.waiting()) - {old}
    age(recent.path, 24 * 3600)
    for name, content in [("cut.part", recent.path.read_bytes()), ("zeros.comment", bytes(99))]:
        (spool.folder / name).write_bytes(content)
        age(spool.folder / name, 3600)
    being_written = spool.folder / "another-recorders.part"
    being_written.touch()

    assert set(spool.waiting()) == {old, recent}
    assert spool.erase_stale() == 3
    assert set(spool.folder.iterdir()) == {recent.path, being_written}


def test_it_knows_when_it_is_full(spool, monkeypatch):
    monkeypatch.setattr(spool_module, "MAX_BYTES", spool.waiting()[0].path.stat().st_size + 1)
    assert not spool.is_full()
    spool.add(LESSON, speech())
    assert spool.is_full()
