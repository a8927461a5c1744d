"""Find the English in a segment. Told that it hears Chinese, Whisper skips or translates it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.recognizer import Word
from kesheng.speech.timing import Span, voiced_stretches
from kesheng.speech.whisper_runtime import STEP_S, WINDOW_STEPS, Encoded

_ENGLISH_PROBABILITY = 0.7  # noise has about 0.2, and Mandarin next to none
_SOME_ENGLISH_PROBABILITY = 0.2
_MOSTLY = 0.5
_SPARSEST_PER_S = 1.5  # characters; slow speech has 3
_SHORTEST_SENTENCE_S = 0.7
_TIMESTAMP_ERROR_S = 1.0
_JUDGED_STEPS = 75  # 1.5 s tells English from Chinese


def may_be_english(encoded: Encoded) -> bool:
    return encoded.english_probabilities([range(WINDOW_STEPS)])[0] > _SOME_ENGLISH_PROBABILITY


def english_spans(
    encoded: Encoded,
    samples: Samples,
    timestamps_s: Sequence[float],
    timed_characters: Callable[[], Sequence[Word]],
) -> Iterator[list[Span]]:
    """Yield guesses at which spans are English, the likeliest first."""
    phrases = _phrases(samples, timestamps_s)
    telling = [phrase for phrase in phrases if phrase[1] - phrase[0] >= _SHORTEST_SENTENCE_S]
    firsts = [max(0, round(sum(phrase) / 2 / STEP_S) - _JUDGED_STEPS // 2) for phrase in telling]
    windows = [range(first, first + _JUDGED_STEPS) for first in firsts]
    shares = encoded.english_probabilities(windows) if windows else []
    english = {
        at for at, share in zip(telling, shares, strict=True) if share > _ENGLISH_PROBABILITY
    }
    is_everywhere = len(english) > _MOSTLY * len(telling)
    if not is_everywhere or may_be_english(encoded):
        yield _spans(samples, phrases, english)
    if is_everywhere:  # turbo says so of any part of a window, so look where it wrote little
        ends_s = [each.end_s for each in timed_characters() if each.text.isalnum()]
        unwritten = {
            (start_s, end_s)
            for start_s, end_s in telling
            if sum(start_s < at_s < end_s for at_s in ends_s) < (end_s - start_s) * _SPARSEST_PER_S
        }
        yield _spans(samples, phrases, unwritten)


def _spans(samples: Samples, phrases: Sequence[Span], english: set[Span]) -> list[Span]:
    """Join neighbouring English phrases, and widen them to the middle of the pauses around."""
    cuts_s = [(first[1] + second[0]) / 2 for first, second in pairwise(phrases)]
    pieces = zip(phrases, pairwise([0, *cuts_s, len(samples) / SAMPLE_RATE_HZ]), strict=True)
    runs = groupby(pieces, key=lambda piece: piece[0] in english)
    found = ([span for _, span in run] for is_english, run in runs if is_english)
    return [(spans[0][0], spans[-1][1]) for spans in found]


def _phrases(samples: Samples, timestamps_s: Sequence[float]) -> list[Span]:
    """Cut at pauses and, since noise can hide those, where Whisper begins or ends a clause."""
    phrases: list[Span] = []
    for start_s, end_s in voiced_stretches(samples):
        edges_s = [start_s]
        for at_s in timestamps_s:
            if edges_s[-1] + _TIMESTAMP_ERROR_S < at_s < end_s - _TIMESTAMP_ERROR_S:
                edges_s.append(at_s)
        phrases += pairwise([*edges_s, end_s])
    return phrases
