from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.audio.pcm import SAMPLE_RATE_HZ, from_pcm16, to_pcm16
from kesheng.audio.segmenter import MAX_SEGMENT_S, Segmenter, find_speech
from tests.audio.recordings import at_level, silence, speech, tone

SPEECH_S = len(speech()) / SAMPLE_RATE_HZ


def spans(*parts):
    return [(segment.start_s, segment.end_s) for segment in find_speech(parts)]


def noise(kind, seconds=5):
    white = np.random.default_rng(0).standard_normal(seconds * SAMPLE_RATE_HZ)
    return {
        "hiss": white,
        "rumble": np.convolve(white, np.ones(200), mode="same"),
        "typing": white * np.exp(-(np.arange(len(white)) % 2700) / 120),
        "whistle": tone(seconds),
    }[kind]


@cache
def two_comments():
    sound = np.concatenate([silence(1), speech()[:24_000], silence(1.5), speech()[:24_001]])
    return sound, spans(sound)


@pytest.mark.parametrize("rms_dbfs", [-15, -40, -60])
def test_speech_is_found_whole_and_padded_at_any_level(rms_dbfs):
    recorded = from_pcm16(to_pcm16(at_level(speech(), rms_dbfs)))
    [(start_s, end_s)] = spans(silence(3), recorded, silence(3))
    assert 2.4 < start_s < 2.8
    assert 0.1 < end_s - (3 + SPEECH_S) < 0.7


@pytest.mark.parametrize("rms_dbfs", [-60, -30, -12])
@pytest.mark.parametrize("kind", ["hiss", "rumble", "typing", "whistle"])
def test_noise_is_not_speech_at_any_level(kind, rms_dbfs):
    assert spans(at_level(noise(kind), rms_dbfs)) == []


@pytest.mark.parametrize("seconds", [0, 0.01, 5])
def test_silence_is_not_speech(seconds):
    assert spans(silence(seconds)) == []


def test_speech_is_found_in_noise():
    sound = at_level(noise("hiss", 12), -35)
    sound[3 * SAMPLE_RATE_HZ :][: len(speech())] += at_level(speech(), -25)
    [(start_s, end_s)] = spans(sound)
    assert 2.4 < start_s < 3
    assert 0 < end_s - (3 + SPEECH_S) < 1


@pytest.mark.parametrize("margin_s", [0, 2])
def test_a_comment_of_two_syllables_survives(margin_s):
    [(start_s, end_s)] = spans(silence(margin_s), speech()[:6400], silence(margin_s))
    assert start_s <= margin_s
    assert end_s >= margin_s + 0.4


def test_a_quiet_speaker_is_heard_after_a_loud_one():
    assert len(spans(at_level(speech(), -15), silence(2), at_level(speech(), -50))) == 2


def test_a_speaker_who_never_pauses_is_cut_at_the_quietest_place_and_loses_nothing():
    talk = np.resize(speech(), 45 * SAMPLE_RATE_HZ) + at_level(noise("hiss", 45), -50)
    talk[14 * SAMPLE_RATE_HZ :][:4000] = 0
    segments = list(find_speech([talk]))
    assert 14 < segments[0].end_s < 14.25
    assert all(segment.end_s - segment.start_s <= MAX_SEGMENT_S for segment in segments)
    assert all(before.end_s == after.start_s for before, after in pairwise(segments))
    assert np.array_equal(np.concatenate([segment.samples for segment in segments]), talk)


def test_a_segment_arrives_while_the_stream_goes_on():
    segmenter = Segmenter()
    assert segmenter.push(speech()) == []
    assert len(segmenter.push(silence(3.5))) == 1
    assert segmenter.finish() == []


@settings(max_examples=15)
@given(st.lists(st.integers(0, 90_000), max_size=30))
def test_block_sizes_change_nothing(cuts):
    sound, expected = two_comments()
    segments = list(find_speech(np.split(sound, sorted(cuts))))
    assert len(segments) == 2
    assert [(segment.start_s, segment.end_s) for segment in segments] == expected
    for segment in segments:
        start, end = round(segment.start_s * SAMPLE_RATE_HZ), round(segment.end_s * SAMPLE_RATE_HZ)
        assert np.array_equal(segment.samples, sound[start:end])


def test_streams_on_several_threads_do_not_disturb_one_another():
    sound, expected = two_comments()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(spans, [sound] * 4)) == [expected] * 4
