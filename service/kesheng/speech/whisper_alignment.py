"""Time each character of a finished text by where Whisper listens as it reads it."""

import re
from collections.abc import Sequence

import numpy as np

from kesheng.speech.recognizer import Word

STEP_S = 0.02  # of the encoder's output, and so of Whisper's timestamps

_CLAUSE_OPENING = re.compile(r"\b\w\w")
_LONGEST_OPENING_S = 0.4


def timed_characters(
    text: str, token_offsets: Sequence[tuple[int, int]], path: Sequence[tuple[int, int]]
) -> tuple[Word, ...]:
    """`path` pairs each token's index with the steps of sound that it takes."""
    if not path:
        return ()
    token_indices, steps = np.array(path).T
    first_visits = np.searchsorted(token_indices, np.arange(len(token_offsets) + 1))
    edges_s = steps[first_visits.clip(max=len(steps) - 1)] * STEP_S
    # A token may hold several characters, or a part of one.
    starts_s: dict[int, float] = {}
    ends_s: dict[int, float] = {}
    for index, (first, last) in enumerate(token_offsets):
        shares_s = np.linspace(edges_s[index], edges_s[index + 1], last - first + 1).tolist()
        for share, position in enumerate(range(first, last)):
            starts_s.setdefault(position, shares_s[share])
            ends_s[position] = shares_s[share + 1]
    # Speech that Whisper left unwritten is counted into the first character after it.
    for opening in _CLAUSE_OPENING.finditer(text):
        if (at := opening.start()) in starts_s:
            starts_s[at] = max(starts_s[at], ends_s[at] - _LONGEST_OPENING_S)
    return tuple(Word(text[at], start_s, ends_s[at]) for at, start_s in starts_s.items())
