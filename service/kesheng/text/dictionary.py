"""jieba's dictionary, looked up by sound, and how likely a text is by the words it can be cut into.

As arrays, the dictionary loads fast and takes 15 MB. Costs are natural logarithms.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kesheng.text.sounds import rough_sound

LONGEST_WORD_CHARACTERS = 6
_BITS_PER_SYLLABLE = 10
_FIRST_HAN, _LAST_HAN = 0x4E00, 0x9FFF
# The dictionary comes from news, where these are seldom words on their own.
CLASSROOM_WORDS, CLASSROOM_WORD_COST = frozenset("课讲题学教听考记"), 6.0


class Entry(NamedTuple):
    start: int
    word: str
    cost: float  # the negative logarithm of its share of general text


class Dictionary:
    def __init__(self) -> None:
        path = str(distribution("jieba").locate_file("jieba/dict.txt"))
        columns = [("word", f"U{LONGEST_WORD_CHARACTERS + 1}"), ("count", "f4")]
        table = np.loadtxt(path, dtype=columns, usecols=(0, 1), comments=None, encoding="utf-8")
        total = float(table["count"].sum(dtype=float))
        codes = np.ascontiguousarray(table["word"]).view(np.uint32).reshape(len(table), -1)
        self._syllable_ids = _number_syllables()
        keys = np.zeros(len(table), np.int64)
        fits = codes[:, -1] == 0
        for place, column in enumerate(codes.T[:-1]):
            syllable_ids = self._syllable_ids[column.clip(max=_LAST_HAN + 1)]
            fits &= (syllable_ids > 0) | (column == 0)
            keys |= syllable_ids << place * _BITS_PER_SYLLABLE
        order = np.flatnonzero(fits)[keys[fits].argsort()]
        self._keys, self._words = keys[order], table["word"][order]
        self._costs = np.log(total / table["count"][order])
        self.unknown_cost = float(np.log(total))

    def sounding_like(self, text: str) -> Iterator[Entry]:
        """Yield every word that sounds like a stretch of the text, even one written there."""
        syllable_ids = [int(self._syllable_ids[min(ord(each), _LAST_HAN + 1)]) for each in text]
        for start, character in enumerate(text):
            key = 0
            for place, syllable_id in enumerate(syllable_ids[start:][:LONGEST_WORD_CHARACTERS]):
                if not syllable_id:
                    break
                key |= syllable_id << place * _BITS_PER_SYLLABLE
                found = slice(*self._keys.searchsorted([key, key + 1]))
                entries = zip(self._words[found].tolist(), self._costs[found].tolist(), strict=True)
                # A lone character's homophones are many, and nothing here could choose among them.
                yield from (
                    Entry(start, *each) for each in entries if place or each[0] == character
                )


def _number_syllables() -> NDArray[np.int64]:
    """Number each character's syllable, by code point. What is not Chinese has 0."""
    sounds = rough_sound("".join(map(chr, range(_FIRST_HAN, _LAST_HAN + 1))))
    numbers = {sound: n for n, sound in enumerate(sorted(filter(str.isascii, set(sounds))), 1)}
    ids = np.zeros(_LAST_HAN + 2, np.int64)
    ids[_FIRST_HAN:-1] = [numbers.get(sound, 0) for sound in sounds]
    return ids


@cache
def shared_dictionary() -> Dictionary:
    return Dictionary()


class WordLattice:
    """The likeliest way to cut a text into words, up to each place and from each place on."""

    def __init__(self, text: str, entries: Iterable[Entry], unknown_cost: float) -> None:
        self._costs = [
            {at + 1: CLASSROOM_WORD_COST if character in CLASSROOM_WORDS else unknown_cost}
            for at, character in enumerate(text)
        ]
        self._in_words: set[int] = set()
        for start, word, cost in entries:
            if text.startswith(word, start):
                ends, end = self._costs[start], start + len(word)
                ends[end] = min(cost, ends.get(end, inf))
                self._in_words.update(range(start, end) if len(word) > 1 else ())
        self._before, self._after = [0.0] + [inf] * len(text), [0.0] * (len(text) + 1)
        for start, ends in enumerate(self._costs):
            for end, cost in ends.items():
                self._before[end] = min(self._before[end], self._before[start] + cost)
        for start, ends in reversed(list(enumerate(self._costs))):
            self._after[start] = min(cost + self._after[end] for end, cost in ends.items())

    @property
    def cost(self) -> float:
        return self._before[-1]

    def has_words_at(self, places: Iterable[int]) -> bool:
        """Tell whether every one of these characters is part of a longer word."""
        return self._in_words.issuperset(places)

    def gain_with(self, entry: Entry) -> float:
        start, word, cost = entry
        return self.cost - self._before[start] - cost - self._after[start + len(word)]
