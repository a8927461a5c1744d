from contextlib import closing

import pytest

from kesheng.recorder.captions import Captions
from kesheng.speech.engines import load_recognizer
from tests.audio.recordings import silence, speech
from tests.service_helpers import eventually
from tests.speech.models import KOREAN_VOSK


@pytest.fixture(scope="module")
def vosk():
    return load_recognizer(KOREAN_VOSK)


@pytest.fixture
def showing(vosk):
    with closing(Captions(vosk)) as captions:
        captions.push(silence(0))  # a microphone may have nothing yet
        captions.push(speech())
        eventually(lambda: captions.text)
        yield captions


def test_a_caption_goes_when_its_speaker_falls_silent(showing):
    for _ in range(6):
        showing.push(silence(1))
    assert eventually(lambda: not showing.text)


def test_a_cleared_caption_is_gone_at_once(showing):
    showing.push(speech())
    showing.clear()
    assert showing.text == ""
