import io
import logging
import random
import tracemalloc
from functools import cache

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.audio.decode import SAMPLE_RATE_HZ, decode
from kesheng.errors import BadInput, TooLarge
from tests.audio.recordings import encode, load, silence, tone

FORMATS = {
    "wav": ("wav", "PCM_16", 44_100, {}),
    "24-bit wav": ("wav", "PCM_24", 48_000, {}),
    "telephone wav": ("wav", "ULAW", 8_000, {}),
    "mp3": ("mp3", "libmp3lame", 44_100, {}),
    "aac": ("adts", "aac", 44_100, {}),
    "m4a": ("mp4", "aac", 44_100, {}),
    "Safari's mp4": ("mp4", "aac", 48_000, {"movflags": "empty_moov", "frag_duration": "500000"}),
    "Chrome's webm": ("webm", "libopus", 48_000, {"live": "1"}),
    "ogg": ("ogg", "OPUS", 48_000, {}),
    "flac": ("flac", "PCM_16", 16_000, {}),
    "wma": ("asf", "wmav2", 44_100, {}),
}


@cache
def recording(kind, seconds=3):
    container, codec, rate_hz, options = FORMATS[kind]
    return encode(tone(seconds, rate_hz), container, codec, rate_hz, **options)


def duration_s(samples):
    return len(samples) / SAMPLE_RATE_HZ


def pitch_hz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() / duration_s(samples)


def damage(data, start_share, size_bytes):
    start = int(len(data) * start_share)
    return data[:start] + random.Random(1).randbytes(size_bytes) + data[start + size_bytes :]


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_sound(kind):
    samples = load(recording(kind))
    assert (samples.dtype, samples.ndim) == (np.float32, 1)
    assert duration_s(samples) == pytest.approx(3, abs=0.1)
    assert pitch_hz(samples) == pytest.approx(440, abs=1)
    assert samples.std() == pytest.approx(0.21, abs=0.02)


@pytest.mark.parametrize("name", ["录音 1.amr", "a.m3u8", "a.pcm", "a.jpg", "none"])
def test_the_name_of_a_file_does_not_matter(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(recording("m4a"))
    assert np.array_equal(load(path), load(recording("m4a")))


def test_a_file_that_was_just_written_is_read_from_its_start_and_left_open():
    file = io.BytesIO()
    file.write(recording("wav"))
    assert duration_s(load(file)) == 3
    assert not file.closed


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "file is empty"),
        (recording("wav")[: recording("wav").index(b"data") + 8], "header but no sound"),
        (b"\x02#!SILK_V3" + bytes(500), "WeChat.*SILK"),
        (b"#!SILK_V3" + bytes(500), "SILK"),
        ("老师讲得很好\n".encode() * 200, "not audio"),
        (recording("m4a")[:5000], "incomplete"),
        (encode(tone(1, 100), rate_hz=100), "100 Hz"),
    ],
    ids=["empty", "header", "wechat", "silk", "text", "cut m4a", "rate"],
)
def test_an_unreadable_file_names_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        load(data)


def test_a_silent_film_has_no_audio_track():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        track = output.add_stream("mpeg4", rate=1, width=16, height=16)
        output.mux(track.encode(av.VideoFrame(16, 16, "yuv420p")))
        output.mux(track.encode(None))
    with pytest.raises(BadInput, match="no audio track"):
        load(file)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile private.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nprivate.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_cannot_open_another_file(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.mp3").write_bytes(recording("mp3"))
    (tmp_path / "upload.m3u8").write_text(playlist, encoding="ascii")
    with av.open("upload.m3u8") as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(BadInput, match="not audio"):
        load(tmp_path / "upload.m3u8")


def test_the_limit_holds_while_decoding_a_file_that_states_no_length():
    blocks = decode(io.BytesIO(recording("Chrome's webm", 10)), max_seconds=2)
    assert len(next(blocks)) + len(next(blocks)) == 2 * SAMPLE_RATE_HZ
    with pytest.raises(TooLarge, match="2 s"):
        next(blocks)


def test_a_recording_exactly_at_the_limit_is_taken():
    assert duration_s(load(recording("wav"), max_seconds=3)) == 3


def test_memory_does_not_grow_with_the_recording():
    file = io.BytesIO(encode(silence(300), "flac"))
    tracemalloc.start()
    try:
        decoded_bytes = sum(block.nbytes for block in decode(file))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < decoded_bytes / 10


@pytest.mark.parametrize("kind", ["wav", "mp3", "aac", "Safari's mp4", "Chrome's webm", "flac"])
def test_a_file_cut_short_gives_what_it_holds(kind):
    data = recording(kind, 10)
    assert duration_s(load(data[: len(data) * 3 // 4])) == pytest.approx(7.5, abs=0.7)


@pytest.mark.parametrize("admitted_bytes", [0, 4096])
def test_a_wav_whose_recorder_was_killed_is_read_past_its_stale_header(admitted_bytes):
    data = bytearray(recording("wav"))
    size_at = data.index(b"data") + 4
    data[size_at : size_at + 4] = admitted_bytes.to_bytes(4, "little")
    data[4:8] = (size_at - 4 + admitted_bytes).to_bytes(4, "little")
    assert duration_s(load(bytes(data))) == 3


@pytest.mark.parametrize("kind", ["mp3", "aac", "m4a", "Chrome's webm", "ogg", "flac"])
def test_damage_in_the_middle_is_skipped_and_reported(kind, caplog, monkeypatch):
    # A server that an earlier test ran in this process has switched it off.
    monkeypatch.setattr(logging.getLogger("kesheng.audio.frames"), "disabled", False)
    samples = load(damage(recording(kind, 10), 0.5, 2000))
    assert 7.9 < duration_s(samples) < 10
    assert "damaged" in caplog.text


@pytest.mark.parametrize("kind", FORMATS)
def test_a_sound_file_is_not_called_damaged(kind, caplog):
    load(recording(kind))
    assert not caplog.records


@pytest.mark.parametrize("kind", ["mp3", "m4a", "Safari's mp4"])
def test_a_mostly_ruined_file_is_refused(kind):
    data = recording(kind, 10)
    with pytest.raises(BadInput, match="damaged"):
        load(damage(data, 0.3, len(data) // 2))


def test_rate_and_channels_may_change_midway():
    first = encode(tone(2, 44_100), "adts", "aac", 44_100)
    second = encode([tone(2, 22_050)] * 2, "adts", "aac", 22_050)
    samples = load(first + second)
    assert duration_s(samples) == pytest.approx(4, abs=0.2)
    assert pitch_hz(samples[-SAMPLE_RATE_HZ:]) == pytest.approx(440, abs=1)


@pytest.mark.parametrize(
    ("gains", "kept"),
    [((1, 1), 1), ((1, -1), 1), ((0, 1), 0.5), ((1, 0), 0.5), ((1, -1) * 4, 1)],
)
def test_a_dead_or_inverted_channel_does_not_lose_the_voice(gains, kept):
    samples = load(encode([gain * tone(2) for gain in gains]))
    assert samples == pytest.approx(kept * tone(2), abs=1e-3)


def test_an_offset_from_zero_is_removed():
    assert load(encode(tone(2) + 0.4)) == pytest.approx(tone(2), abs=1e-3)


def test_samples_that_are_not_numbers_cost_only_their_instant():
    sound = tone(2, 48_000)
    sound[[100, 30_000, 60_000]] = np.nan, np.inf, 1e6
    samples = load(encode(sound, codec="FLOAT", rate_hz=48_000))
    assert np.abs(samples).max() <= 1
    assert np.median(np.abs(samples - tone(2))) < 0.01


def test_floats_far_past_full_scale_are_turned_down_and_not_squared_off():
    samples = load(encode(tone(2) * 32_768, codec="FLOAT"))
    assert np.corrcoef(samples, tone(2))[0, 1] > 0.999


@given(
    kind=st.sampled_from(list(FORMATS)),
    changes=st.dictionaries(st.integers(0, 700), st.integers(0, 255), max_size=6),
    kept_bytes=st.none() | st.integers(0, 3000),
)
def test_any_corruption_gives_usable_sound_or_a_clear_error(kind, changes, kept_bytes):
    data = bytearray(recording(kind, 0.5))
    for position, value in changes.items():
        data[position] = value
    try:
        samples = load(bytes(data[:kept_bytes]), max_seconds=10)
    except (BadInput, TooLarge):
        return
    assert np.abs(samples).max() <= 1
