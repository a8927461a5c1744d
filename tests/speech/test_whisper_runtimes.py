"""The processor's runtime is checked against CTranslate2, which a GPU would use."""

from copy import copy
from functools import cache

import numpy as np
import pytest

from kesheng.speech.scoring import count_errors
from kesheng.speech.whisper_gpu import GpuRuntime
from tests.audio.recordings import clip_named, speech
from tests.speech.models import whisper, whisper_folder

STEM = "complaint_pace"
SAID, SECONDS = clip_named(STEM).text, len(speech(STEM)) / 16000


@cache
def theirs():
    network = copy(whisper()._network)
    network._runtime = GpuRuntime(whisper_folder(), 1, "cpu")
    return network, network.encode(speech(STEM))


@pytest.fixture(params=[True, False], ids=["whole window", "stand-ins"])
def both(request):
    network = whisper()._network
    return (network, network.encode(speech(STEM), exactly=request.param)), theirs()


def test_they_hear_score_and_time_a_clip_alike(both):
    texts = [network.decode(encoded, SECONDS, 1, "zh").text for network, encoded in both]
    assert count_errors(*texts) <= 1

    ours, reference = (it.character_costs(encoded, [SAID])[0] for it, encoded in both)
    assert np.abs(ours - reference).mean() < 0.1

    ours, reference = (it.align(encoded, SAID, SECONDS, "zh") for it, encoded in both)
    gaps_s = [abs(a.start_s - b.start_s) for a, b in zip(ours, reference, strict=True)]
    assert np.median(gaps_s) < 0.05

    assert all(encoded.english_probabilities([range(20, 95)])[0] < 0.2 for _, encoded in both)


def test_texts_scored_together_score_as_they_do_alone():
    network, texts = whisper()._network, [SAID, SAID[:7], SAID.replace("快", "块")]
    together = network.character_costs(network.encode(speech(STEM)), texts)
    for text, costs in zip(texts, together, strict=True):
        [alone] = network.character_costs(network.encode(speech(STEM)), [text])
        assert costs == pytest.approx(alone, abs=0.3)
    assert together[2].sum() > together[0].sum() + 2
