"""Find the English in a segment. Told that it hears Chinese, Whisper skips or translates it."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.timing import Span, voiced_stretches
from kesheng.speech.whisper_network import Encoded, WhisperNetwork

_ENGLISH_PROBABILITY = 0.7  # noise has about 0.2, and Mandarin next to none
_SHORTEST_SENTENCE_S = 0.7
_TIMESTAMP_ERROR_S = 1.0


def english_spans(
    network: WhisperNetwork, encoded: Encoded, samples: Samples, timestamps_s: Sequence[float]
) -> list[Span]:
    """Return the spans that sound English, each reaching to the middle of the pauses around it."""
    phrases = _phrases(samples, timestamps_s)
    telling = [phrase for phrase in phrases if phrase[1] - phrase[0] >= _SHORTEST_SENTENCE_S]
    shares = network.english_probabilities(encoded, [sum(phrase) / 2 for phrase in telling])
    english = {
        at for at, share in zip(telling, shares, strict=True) if share > _ENGLISH_PROBABILITY
    }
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
