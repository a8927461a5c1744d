"""Work out when each character of a transcript was spoken."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.audio.segmenter import SpeechSegment
from kesheng.speech.recognizer import AligningRecognizer, Recognizer, Utterance, Word

Span = tuple[float, float]  # start and end, in seconds

_FRAME_S = 0.02
_SHORTEST_PAUSE_S = 0.2
_SHORTEST_SYLLABLE_S = 0.07
# Where voice begins, on a decibel scale from a segment's background up to its loud syllables.
_VOICE_LEVEL = 0.4
_WIDEST_RANGE = 300  # 50 dB: digital silence is no measure of a background


@dataclass(frozen=True, slots=True)
class TimedSegment:
    start_s: float
    end_s: float
    text: str
    spans: tuple[Span, ...]  # one for each character, in order, from the recording's start


@dataclass(frozen=True, slots=True)
class TimedTranscript:
    segments: tuple[TimedSegment, ...]
    duration_s: float


def recognize_timed(speech: SpeechSegment, recognizer: Recognizer) -> TimedSegment:
    """Recognise a speech segment, and return its text with a time for each character."""
    if isinstance(recognizer, AligningRecognizer):
        return time_characters(recognizer.transcribe_with_times(speech.samples), speech)
    return time_characters(recognizer.transcribe(speech.samples), speech)


def time_characters(utterance: Utterance, speech: SpeechSegment) -> TimedSegment:
    """Time each character by the engine's word times, or else by sharing out the voiced time.

    Punctuation takes no time.
    """
    voiced = voiced_stretches(speech.samples)
    spoken_count = sum(map(str.isalnum, utterance.text))
    heard = [span for word in utterance.words for span in _share_word(word, voiced)]
    heard = heard or _share_stretches(voiced, spoken_count)
    spans = []
    clock_s, spoken_index = heard[0][0] if heard else 0.0, 0
    for character in utterance.text:
        start_s = clock_s
        if character.isalnum():
            # The counts differ only if tidying the text changed its length.
            span = heard[spoken_index * len(heard) // spoken_count]
            start_s, clock_s = max(clock_s, span[0]), max(clock_s, span[1])
            spoken_index += 1
        spans.append((round(speech.start_s + start_s, 3), round(speech.start_s + clock_s, 3)))
    return TimedSegment(speech.start_s, speech.end_s, utterance.text, tuple(spans))


def voiced_stretches(samples: Samples) -> list[Span]:
    frame_samples = round(_FRAME_S * SAMPLE_RATE_HZ)
    padded = np.pad(samples, (0, -len(samples) % frame_samples))
    rms = padded.reshape(-1, frame_samples).std(axis=1)
    background, loud = np.quantile(rms, [0.05, 0.95])
    threshold = max(background, loud / _WIDEST_RANGE) ** (1 - _VOICE_LEVEL) * loud**_VOICE_LEVEL
    times_s = np.flatnonzero(rms >= threshold) * _FRAME_S
    runs = np.split(times_s, np.flatnonzero(np.diff(times_s) > _SHORTEST_PAUSE_S) + 1)
    return [
        (float(run[0]), float(run[-1]) + _FRAME_S)
        for run in runs
        if len(run) * _FRAME_S > _SHORTEST_SYLLABLE_S
    ] or [(0, len(samples) / SAMPLE_RATE_HZ)]


def _share_word(word: Word, voiced: list[Span]) -> list[Span]:
    """Whisper counts a pause as part of the word beside it, so keep only the voiced part."""
    first_s, last_s = max(voiced, key=lambda at: min(at[1], word.end_s) - max(at[0], word.start_s))
    start_s, end_s = (min(max(at_s, first_s), last_s) for at_s in (word.start_s, word.end_s))
    return _share_evenly((start_s, end_s), sum(map(str.isalnum, word.text)))


def _share_stretches(voiced: list[Span], count: int) -> list[Span]:
    elapsed_s = np.cumsum([end_s - start_s for start_s, end_s in voiced])
    counts = np.diff(np.rint(elapsed_s / elapsed_s[-1] * count), prepend=0).astype(int).tolist()
    return [span for pair in zip(voiced, counts, strict=True) for span in _share_evenly(*pair)]


def _share_evenly(span: Span, count: int) -> list[Span]:
    return list(pairwise(np.linspace(*span, count + 1).tolist()))
