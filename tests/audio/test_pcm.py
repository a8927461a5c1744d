import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kesheng.audio.pcm import from_pcm16, to_pcm16


@given(st.lists(st.integers(-32768, 32767)))
def test_stored_sound_survives_any_number_of_round_trips(steps):
    data = np.array(steps, dtype="<i2").tobytes()
    assert to_pcm16(from_pcm16(data)) == data


def test_sound_past_full_scale_is_clipped_and_does_not_wrap():
    data = to_pcm16(np.array([2, -2, 0.5], dtype=np.float32))
    assert data == b"\xff\x7f\x00\x80\x00\x40"
