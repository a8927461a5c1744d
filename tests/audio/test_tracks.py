"""Which track is read, and when a player plays its sound."""

import io
from fractions import Fraction

import av
import pytest

from kesheng.audio.decode import SAMPLE_RATE_HZ, decode
from kesheng.audio.segmenter import find_speech
from kesheng.audio.timeline import Timeline
from kesheng.audio.tracks import track_with_speech
from tests.audio.recordings import film, silence, speech

WORDS = speech()[:16_000]


@pytest.mark.parametrize(
    ("sounds", "default", "chosen"),
    [((WORDS, WORDS), 2, 2), ((WORDS, speech()), 1, 1), ((silence(1), silence(1), WORDS), 1, 3)],
)
def test_the_default_track_is_read_unless_the_speech_is_on_another(sounds, default, chosen):
    file = io.BytesIO(film(*({0: sound} for sound in sounds), default=default))
    assert track_with_speech(file) == chosen


def test_speech_is_timed_as_it_is_played_and_a_gap_of_days_costs_no_sound():
    starts_s, timeline = (5, 7.5, 300_000), Timeline()
    file = io.BytesIO(film(dict.fromkeys(starts_s, WORDS)))
    found = map(timeline.place, find_speech(decode(file, max_seconds=10, timeline=timeline)))
    assert [each.start_s + 0.5 for each in found] == pytest.approx(starts_s, abs=0.15)


@pytest.mark.parametrize(
    ("clock", "end_s"),
    [
        (lambda at_s: at_s + 9000 * (at_s == 50), 100),
        (lambda at_s: at_s % 40, 100),
        (lambda at_s: at_s % 40 + 7 * (60 <= at_s < 80), 107),
        (lambda at_s: at_s * 0.993, 99.3),
        (lambda at_s: at_s * 1.01, 101),
    ],
    ids=["one wild time", "joined", "a gap after a join", "fast sound", "slow sound"],
)
def test_a_faulty_clock_is_followed_as_far_as_it_makes_sense(clock, end_s):
    def frame(at_s):
        made = av.AudioFrame("s16", "mono", SAMPLE_RATE_HZ // 2)
        made.sample_rate, made.time_base = SAMPLE_RATE_HZ, Fraction(1, 1000)
        made.pts = round(clock(at_s) * 1000)
        return made

    timeline = Timeline()
    followed = timeline.follow((frame(half / 2) for half in range(200)), origin_s=0)
    sound_s = sum(each.samples for each in followed) / SAMPLE_RATE_HZ
    assert timeline.player_s(sound_s) == pytest.approx(end_s, abs=0.2)
