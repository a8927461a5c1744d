import numpy as np
import pytest

from kesheng.audio.pcm import SAMPLE_RATE_HZ
from kesheng.audio.segmenter import SpeechSegment
from kesheng.speech.recognizer import Utterance, Word
from kesheng.speech.subtitles import cues
from kesheng.speech.timing import recognize_timed, time_characters
from tests.audio.recordings import silence, speech, tone


def at_100_s(*parts):
    samples = np.concatenate(parts)
    return SpeechSegment(100, 100 + len(samples) / SAMPLE_RATE_HZ, samples)


@pytest.mark.parametrize(
    "words",
    [(), (Word("你好", 0, 1.4), Word("同学们好", 1.4, 4.8))],
    ids=["no word times", "words that swallow pauses"],
)
def test_characters_are_placed_where_there_is_sound(words):
    sound = at_100_s(silence(0.5), tone(1), silence(1), tone(2), silence(0.3))
    spans = time_characters(Utterance("你好，同学们好", words), sound).spans
    edges_s = [spans[0][0], spans[2][1], spans[3][0], spans[6][1]]
    assert edges_s == pytest.approx([100.5, 101.5, 102.5, 104.5], abs=0.11)


def test_an_engines_word_times_win_over_an_even_share():
    utterance = Utterance("嗯好的", (Word("嗯", 0, 1.5), Word("好的", 1.5, 2)))
    spans = time_characters(utterance, at_100_s(tone(2))).spans
    assert spans == ((100, 101.5), (101.5, 101.75), (101.75, 102))


def test_whispers_subtitles_follow_two_speakers_inside_one_segment(whisper):
    first, second = speech("praise_clear"), speech("complaint_pace")
    sound = at_100_s(silence(0.5), first, silence(0.7), second, silence(0.3))
    shown = cues([recognize_timed(sound, whisper)])
    change = next(index for index, cue in enumerate(shown) if "太快" in cue.text)
    first_end_s = 100.5 + len(first) / SAMPLE_RATE_HZ
    edges_s = [shown[0].start_s, shown[change - 1].end_s, shown[change].start_s, shown[-1].end_s]
    true_s = [100.5, first_end_s, first_end_s + 0.7, sound.end_s - 0.3]
    assert edges_s == pytest.approx(true_s, abs=0.35)
