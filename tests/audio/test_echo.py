import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve

from kesheng.audio.echo import remove_echo
from kesheng.audio.pcm import SAMPLE_RATE_HZ
from tests.audio.recordings import speech


def in_a_room(dry, decay_s=0.6):
    """The direct sound, and a synthetic echo of it from 30 ms on."""
    times_s = np.arange(SAMPLE_RATE_HZ // 2) / SAMPLE_RATE_HZ
    tail = np.random.default_rng(0).normal(size=len(times_s)) * 10 ** (-3 * times_s / decay_s)
    tail[times_s < 0.03] = 0
    echo = fftconvolve(dry, tail / np.linalg.norm(tail))[: len(dry)]
    return (dry + echo).astype(np.float32)


@pytest.mark.parametrize("level", [1, 1e-3])
def test_echo_is_lessened_at_any_level(level):
    dry = speech() * np.float32(level)
    heard = in_a_room(dry)
    assert np.std(remove_echo(heard) - dry) < 0.85 * np.std(heard - dry)


def test_a_close_voice_is_left_as_it_is():
    dry = speech()
    assert remove_echo(dry) is dry


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 40_000), st.integers(0, 40_000), st.floats(0, 1))
def test_any_sound_keeps_its_length_and_stays_finite(count, silent_count, tone_step):
    sound = np.sin(np.arange(count) * tone_step).astype(np.float32)
    sound[:silent_count] = 0
    dry = remove_echo(sound)
    assert (dry.shape, dry.dtype) == (sound.shape, sound.dtype)
    assert np.isfinite(dry).all()
