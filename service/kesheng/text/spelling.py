"""Correct a recogniser's homophones, such as 私政科 for 思政课 and 竞表赛 for 锦标赛.

A word replaces what sounds like it if the sentence becomes likelier by more than the slip is
unlikely. Costs and gains are natural logarithms.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from math import inf, log
from typing import NamedTuple

from kesheng.text.dictionary import Entry, shared_dictionary
from kesheng.text.glossary import shipped_terms
from kesheng.text.sounds import Sound, are_akin, rough_sound, rough_sounds, syllable, toned_syllable

OWN_TERM_COST = 7.5  # as common as 问题
SHIPPED_TERM_COST = 9.5
# For each character that changes.
SAME_TONE_COST, OTHER_TONE_COST, BLURRED_COST, AKIN_COST = 1.0, 2.0, 4.0, 8.0
REAL_WORD_COST = 3.0  # where what was written is a word as well
TERM_MARGIN = 2.0
WORD_MARGIN = 3.0
# A term that falls short by no more than this is worth a second hearing.
SUSPECT_MARGIN = -2.0
MAX_SUSPECTS = 4
# One of these, gained or lost, would reverse the meaning.
NEGATING = frozenset("不没无未非别")

_LATIN_WORD = re.compile("[A-Za-z][A-Za-z0-9+#]*")
_ANY = "*"


class _Respelling(NamedTuple):
    gain: float
    start: int
    word: str


class Speller:
    """Knows the shipped terms, a course's own, and a general dictionary. Safe to share."""

    def __init__(self, own_terms: Iterable[str] = ()) -> None:
        self._dictionary = shared_dictionary()
        costs = dict.fromkeys(shipped_terms(), SHIPPED_TERM_COST)
        self._term_costs = costs | dict.fromkeys(own_terms, OWN_TERM_COST)
        self._latin = {term.lower(): term for term in self._term_costs if term.isascii()}
        self._by_sound: dict[Sound, set[tuple[str, Sound]]] = defaultdict(set)
        for term in self._term_costs.keys() - self._latin.values():
            for sound in rough_sounds(term):
                for key in _with_a_gap(sound):
                    self._by_sound[key].add((term, sound))
        self._lengths = sorted({len(key) for key in self._by_sound})

    def correct(self, text: str, doubts: Sequence[float] = ()) -> str:
        """Text of the same length. Given each character's chance of being wrong, it also
        corrects words that are no terms."""
        characters = list(_LATIN_WORD.sub(lambda at: self._latin.get(at[0].lower(), at[0]), text))
        settled: set[int] = set()
        for gain, start, word in self._respellings(text, doubts):
            places = range(start, start + len(word))
            if gain > 0 and settled.isdisjoint(places):
                characters[start : places.stop] = word
                settled.update(places)
        return "".join(characters)

    def suspects(self, text: str) -> list[str]:
        """Terms that may have been said, though the text alone cannot show it."""
        terms = [word for gain, _, word in self._respellings(text) if gain > SUSPECT_MARGIN]
        for word in _LATIN_WORD.findall(text):
            if word.lower() not in self._latin:
                terms += map(self._latin.__getitem__, get_close_matches(word.lower(), self._latin))
        return list(dict.fromkeys(terms))[:MAX_SUSPECTS]

    def _respellings(self, text: str, doubts: Sequence[float] = ()) -> list[_Respelling]:
        """Best first."""
        words, terms = list(self._dictionary.sounding_like(text)), list(self._terms_like(text))
        entries = [*words, *(entry for entry, _ in terms)]
        written = [entry for entry in entries if text.startswith(entry.word, entry.start)]
        before, after = _cutting_costs(len(text), written, self._dictionary.unknown_cost)
        real_words = {entry.word for entry in written}
        # A term that is spelled right is never broken into, except by a longer one.
        kept: dict[int, int] = defaultdict(int)
        for start, word, _ in sorted(written, key=lambda entry: len(entry.word)):
            if word in self._term_costs:
                kept.update(dict.fromkeys(range(start, start + len(word)), len(word)))

        def weigh(entry: Entry, slip_cost: float) -> Iterator[_Respelling]:
            start, word, cost = entry
            end = start + len(word)
            changed = [at for at in range(start, end) if text[at] != word[at - start]]
            if changed and all(kept[at] < len(word) for at in changed):
                cost += slip_cost + REAL_WORD_COST * (text[start:end] in real_words)
                yield _Respelling(before[-1] - before[start] - cost - after[end], start, word)

        found = [each for entry, cost in terms for each in weigh(entry, cost + TERM_MARGIN)]
        for entry in words if doubts else ():
            found += weigh(entry, _slip_cost(entry, text, doubts) + WORD_MARGIN)
        return sorted(found, reverse=True)

    def _terms_like(self, text: str) -> Iterator[tuple[Entry, float]]:
        """Each term that sounds like a stretch but for one syllable, with the cost of the slip."""
        sounds = rough_sound(text)
        for length in self._lengths:
            for start in range(len(text) - length + 1):
                heard = sounds[start : start + length]
                keys = _with_a_gap(heard)
                for term, sound in {each for key in keys for each in self._by_sound.get(key, ())}:
                    slips = map(_mishearing_cost, term, text[start:], sound, heard)
                    if (cost := sum(slips)) < inf:
                        yield Entry(start, term, self._term_costs[term]), cost


def _with_a_gap(sound: Sound) -> Iterator[Sound]:
    return ((*sound[:at], _ANY, *sound[at + 1 :]) for at in range(len(sound)))


def _cutting_costs(
    size: int, written: Iterable[Entry], unknown_cost: float
) -> tuple[list[float], list[float]]:
    """The cost of the likeliest cutting up to each place, and from each place on."""
    costs: Mapping[int, dict[int, float]] = {at: {at + 1: unknown_cost} for at in range(size)}
    for start, word, cost in written:
        end = start + len(word)
        costs[start][end] = min(cost, costs[start].get(end, inf))
    before, after = [0.0] + [inf] * size, [0.0] * (size + 1)
    for start in range(size):
        for end, cost in costs[start].items():
            before[end] = min(before[end], before[start] + cost)
    for start in reversed(range(size)):
        after[start] = min(cost + after[end] for end, cost in costs[start].items())
    return before, after


def _slip_cost(entry: Entry, text: str, doubts: Sequence[float]) -> float:
    places = range(entry.start, entry.start + len(entry.word))
    changes = [
        (meant, at) for meant, at in zip(entry.word, places, strict=True) if meant != text[at]
    ]
    doubt = max((doubts[at] for _, at in changes), default=0)
    sureness_cost = -log(doubt) if doubt else inf
    return sureness_cost + sum(_mishearing_cost(meant, text[at]) for meant, at in changes)


def _mishearing_cost(meant: str, heard: str, meant_sound: str = "", heard_sound: str = "") -> float:
    """The rough sounds need be given only where they may differ."""
    if meant == heard:
        return 0.0
    if meant in NEGATING or heard in NEGATING or meant.isascii() or heard.isascii():
        return inf
    if meant_sound != heard_sound:
        return AKIN_COST if are_akin(meant_sound, heard_sound) else inf
    if toned_syllable(meant) == toned_syllable(heard):
        return SAME_TONE_COST
    return OTHER_TONE_COST if syllable(meant) == syllable(heard) else BLURRED_COST
