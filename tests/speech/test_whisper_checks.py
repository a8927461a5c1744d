from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from kesheng.speech.whisper_checks import Checker
from tests.audio.recordings import load, silence, speech
from tests.speech.models import whisper

CLIPS = Path(__file__).with_name("clips")


def checker(sound):
    network = whisper()._network
    return Checker(network, network.encode(sound), sound, "zh")


def test_an_english_sentence_between_chinese_ones_is_written_in_english_at_its_time():
    chinese = speech()[:32_000]
    sound = np.concatenate([chinese, load(CLIPS / "english.ogg"), chinese])
    heard = whisper().transcribe_with_times(sound)
    before, after = heard.text.split("My brother walks to school every day")
    assert "老师" in before
    assert "老师" in after
    assert 2.3 < next(word for word in heard.words if word.text == "w").start_s < 3.6


def test_a_sign_off_stays_only_where_it_was_said():
    said = checker(np.concatenate([load(CLIPS / "sign_off.ogg"), silence(2)]))
    assert said.mend("感谢大家的观看。") == "感谢大家的观看。"
    assert said.mend("感谢大家的观看。谢谢收看。") == "感谢大家的观看。"
    noise = np.random.default_rng(0).normal(0, 0.2, 48_000).astype(np.float32)
    assert checker(noise).mend("感谢大家的观看。") == ""


def test_repeats_are_counted_in_the_sound():
    five = checker(np.concatenate([silence(0.5), np.tile(speech()[:11_000], 5), silence(0.3)]))
    assert five.mend("老师今天" * 5) == five.mend("老师今天" * 8) == "老师今天" * 5


@pytest.mark.parametrize(
    ("written", "after_five", "mended"),
    [("5%", "点", "5.2%"), ("5%点", "点", "5.2%"), ("5%", "的", "5%"), ("3.5%", "点", "3.5%")],
)
def test_a_percentage_gets_the_decimal_that_both_spellings_hear(written, after_five, mended):
    odds = {"百分之五" + after_five: 0.9, "百分之五点二": 0.1, "5.5": 0.4, "5.2": 0.3, "5.2%": 0.9}
    network = SimpleNamespace(likelihoods=lambda _, start, end, *__: [odds.get(start + end, 0.01)])
    assert Checker(network, None, silence(1), "zh").mend(written) == mended


def test_a_segment_with_as_many_steps_as_mel_bands_is_timed_like_its_neighbours():
    network = whisper()._network
    encoded = network.encode(speech()[:9600])
    odd, usual = (network.align(encoded, "老师今", seconds, "zh") for seconds in (0.6, 0.62))
    assert [word.start_s for word in odd] == pytest.approx([w.start_s for w in usual], abs=0.03)
