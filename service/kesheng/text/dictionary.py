"""Words looked up by sound, and how likely a text is by the words that it can be cut into.

As arrays, a dictionary loads fast and takes 20 MB. Costs are natural logarithms.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kesheng.text.mishearing import MOST_SLIP, Alphabet

CLASSROOM_PHRASES = Path(__file__).with_name("classroom_phrases.txt")
UNKNOWN_COST = 18.0  # of a character that is no word
MOST_WORD_SLIP = 13.0
_LONGEST_WORD_CHARACTERS = 6


class Entry(NamedTuple):
    start: int
    word: str
    cost: float  # the negative logarithm of its share of all text
    slip: float = 0  # from the word to what is written in its place

    @property
    def end(self) -> int:
        return self.start + len(self.word)


class WordLattice:
    """The cheapest way to cut a text into these words, up to each place and from each place on."""

    def __init__(self, text: str, entries: Iterable[Entry]) -> None:
        self.text = text
        unknown = (Entry(at, character, UNKNOWN_COST) for at, character in enumerate(text))
        self._entries = sorted([*unknown, *entries])
        self._before, self._after = [0.0] + [inf] * len(text), [inf] * len(text) + [0.0]
        self._last_words = [""] * (len(text) + 1)
        for start, word, cost, _ in self._entries:
            if (total := self._before[start] + cost) < self._before[end := start + len(word)]:
                self._before[end], self._last_words[end] = total, word
        for start, word, cost, _ in reversed(self._entries):
            self._after[start] = min(self._after[start], cost + self._after[start + len(word)])
        self.cost = self._before[-1]

    def cheapest_words(self) -> list[str]:
        words, end = [], len(self.text)
        while end:
            words.append(self._last_words[end])
            end -= len(words[-1])
        return words[::-1]

    def has_words_at(self, places: Iterable[int]) -> bool:
        """Tell whether every one of these characters is part of a longer word."""
        longer = (each for each in self._entries if len(each.word) > 1)
        return {at for each in longer for at in range(each.start, each.end)}.issuperset(places)

    def cost_between(self, start: int, end: int) -> float:
        """Return what a word here may cost, for the text to be no less likely with it."""
        return self.cost - self._before[start] - self._after[end]


class Dictionary:
    def __init__(self, words: NDArray[np.str_], costs: NDArray[np.float64]) -> None:
        """The words are sorted."""
        self._words, self._costs, self._lengths = words, costs, np.strings.str_len(words)
        codes = words.view(np.uint32).reshape(len(words), -1)
        used = np.flatnonzero(np.bincount(codes.ravel()))
        self._alphabet = Alphabet(map(chr, used))
        places = np.zeros(used[-1] + 1, np.uint16)
        places[used] = range(len(used))
        self._columns = places[codes].T.copy()
        self._first_rows = self._columns[0].searchsorted(range(len(used) + 1))

    def written_in(self, text: str) -> Iterator[Entry]:
        spans = [
            (start, text[start:end])
            for start in range(len(text))
            for end in range(start + 1, min(len(text), start + len(self._columns)) + 1)
        ]
        pieces = np.array([piece for _, piece in spans], self._words.dtype)
        rows = self._words.searchsorted(pieces).clip(max=len(self._words) - 1)
        for at in np.flatnonzero(self._words[rows] == pieces):
            yield Entry(*spans[at], float(self._costs[rows[at]]))

    def misheard_in(self, written: WordLattice, shortfall: float) -> Iterator[Entry]:
        """Yield the words that sound like a stretch of a text, and are nearly as likely there."""
        slips = [self._alphabet.slips(each) for each in written.text]
        for start in range(len(slips)):
            rows = self._beginning_with(np.flatnonzero(slips[start] <= MOST_SLIP))
            totals = np.zeros(len(rows), np.float32)
            for length, (column, own) in enumerate(
                zip(self._columns, slips[start:], strict=False), 1
            ):
                totals += (last := own[column[rows]])
                is_near = (last <= MOST_SLIP) & (totals <= MOST_WORD_SLIP)
                rows, totals = rows[is_near], totals[is_near]
                ends_here = self._lengths[rows] == length
                most = written.cost_between(start, start + length) + shortfall
                fits = ends_here & (totals > 0) & (self._costs[rows] + totals <= most)
                found = self._words[rows[fits]], self._costs[rows[fits]], totals[fits]
                for each in zip(*(part.tolist() for part in found), strict=True):
                    yield Entry(start, *each)
                rows, totals = rows[~ends_here], totals[~ends_here]
                if not len(rows):
                    break

    def _beginning_with(self, characters: NDArray[Any]) -> NDArray[Any]:
        ends = self._first_rows[characters + 1]
        counts = ends - self._first_rows[characters]
        return np.asarray(np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum()))


@cache
def shared_dictionary() -> Dictionary:
    """Mix jieba's dictionary, which comes from news, with the phrases of classroom talk."""
    tables = [
        _counts(distribution("jieba").locate_file("jieba/dict.txt")),
        _counts(CLASSROOM_PHRASES),
    ]
    words, rows = np.unique(np.concatenate([each["word"] for each in tables]), return_inverse=True)
    shares = [each["count"] / each["count"].sum() for each in tables]
    costs = -np.log(np.bincount(rows, np.concatenate(shares)))
    return Dictionary(words.astype(f"U{_LONGEST_WORD_CHARACTERS}"), costs)


def _counts(path: object) -> NDArray[Any]:
    columns = [("word", f"U{_LONGEST_WORD_CHARACTERS + 1}"), ("count", "f8")]
    table = np.loadtxt(str(path), dtype=columns, usecols=(0, 1), comments=None, encoding="utf-8")
    return table[np.strings.str_len(table["word"]) <= _LONGEST_WORD_CHARACTERS]
