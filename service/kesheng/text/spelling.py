"""Correct a recogniser's homophones, such as 私政科 for 思政课 and 竞表赛 for 锦标赛.

A word replaces what sounds like it if the sentence becomes likelier by more than the slip is
unlikely. Costs and gains are natural logarithms.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from math import inf, log
from typing import NamedTuple

from kesheng.text.dictionary import Entry, WordLattice, shared_dictionary
from kesheng.text.glossary import NEGATING, shipped_hotwords
from kesheng.text.sounds import (
    Sound,
    are_akin,
    possible_sounds,
    rough_sound,
    syllable,
    toned_syllable,
)

OWN_HOTWORD_COST = 7.5  # as common as 问题
SHIPPED_HOTWORD_COST = 10.0
# For each character that changes.
SAME_TONE_COST, OTHER_TONE_COST, BLURRED_COST, AKIN_COST = 1.0, 2.0, 4.0, 8.0
REAL_WORD_COST = 3.0  # where what was written is a word as well
# What a change must gain. Any two syllables sound like some word, and most names are two.
HOTWORD_MARGIN, WORD_MARGIN, SHORT_WORD_MARGIN = 2.0, 2.0, 8.0
# A hotword that falls short by no more than this is worth a second hearing. Shipped ones are many,
# so those with a syllable of another sound would have most segments heard twice.
SUSPECT_SHORTFALL = 9.0
MAX_SUSPECTS = 4
# An engine has heard the sound, so its preference for a reading counts for more than the words'.
ENGINE_WEIGHT = 2.5

_LATIN_WORD = re.compile("[A-Za-z][A-Za-z0-9+#]*")
_ANY = "*"


class _Swap(NamedTuple):
    start: int
    characters: str  # in place of as many


class _Respelling(NamedTuple):
    gain: float
    start: int
    word: str
    sounds_alike: bool  # or else one syllable is only akin


class Speller:
    """Respells by the shipped hotwords, a course's own, and a general dictionary. Safe to share."""

    def __init__(self, own_hotwords: Iterable[str] = ()) -> None:
        self._dictionary = shared_dictionary()
        costs = dict.fromkeys(shipped_hotwords(), SHIPPED_HOTWORD_COST)
        self._own_hotwords = dict.fromkeys(own_hotwords, OWN_HOTWORD_COST)
        self._hotword_costs = costs | self._own_hotwords
        self._latin = {
            hotword.lower(): hotword for hotword in self._hotword_costs if hotword.isascii()
        }
        self._by_sound: dict[Sound, set[tuple[str, Sound]]] = defaultdict(set)
        for hotword in self._hotword_costs:
            for sound in () if hotword.isascii() else possible_sounds(hotword):
                for key in _with_a_gap(sound):
                    self._by_sound[key].add((hotword, sound))
        self._lengths = sorted({len(key) for key in self._by_sound})

    def choose(self, text: str, rivals: Iterable[tuple[str, float]]) -> str:
        """Take likelier words from an engine's other readings. Each comes with its extra cost."""
        swaps = [(swap, extra_cost) for rival, extra_cost in rivals for swap in _swaps(text, rival)]
        costs = {swap: self._cost(_respell(text, [swap])) for swap in dict(swaps)}
        own_cost = self._cost(text) if swaps else 0
        gains = [(own_cost - costs[swap] - ENGINE_WEIGHT * extra, swap) for swap, extra in swaps]
        return _respell(text, (swap for gain, swap in sorted(gains, reverse=True) if gain > 0))

    def correct(self, text: str, doubt: float = 0) -> str:
        """Respell text at the same length. The more `doubt`, up to 1, the more words may change."""
        swaps = (
            _Swap(start, word)
            for gain, start, word, sounds_alike in self._respellings(text, doubt)
            if gain > 0 and sounds_alike
        )
        capitalised = _LATIN_WORD.sub(lambda at: self._latin.get(at[0].lower(), at[0]), text)
        return _respell(capitalised, swaps)

    def suspects(self, text: str) -> list[str]:
        """List the hotwords that may have been said, though the text alone cannot show it."""
        hotwords = [
            hotword
            for gain, _, hotword, sounds_alike in self._respellings(text)
            if gain > -SUSPECT_SHORTFALL and (sounds_alike or hotword in self._own_hotwords)
        ]
        for word in map(str.lower, _LATIN_WORD.findall(text)):
            if word not in self._latin:
                hotwords += (
                    self._latin[like] for like in get_close_matches(word, self._latin, 1, 0.7)
                )
        return list(dict.fromkeys(hotwords))[:MAX_SUSPECTS]

    def _respellings(self, text: str, doubt: float = 0) -> list[_Respelling]:
        """List the words that could replace a stretch of the text, best first."""
        words = list(self._dictionary.sounding_like(text))
        hotwords = list(self._hotwords_like(text))
        entries = [*words, *(entry for entry, _ in hotwords)]
        as_written = WordLattice(text, entries, self._dictionary.unknown_cost)
        # A hotword that is spelled right gives way only to a longer one.
        hotword_lengths = [0] * len(text)
        for (start, hotword, _), _ in hotwords:
            if text.startswith(hotword, start):
                hotword_lengths[start : start + len(hotword)] = [len(hotword)] * len(hotword)

        candidates = [(entry, sound, HOTWORD_MARGIN) for entry, sound in hotwords]
        for entry in words if doubt else ():
            margin = WORD_MARGIN if len(entry.word) > 2 else SHORT_WORD_MARGIN
            candidates.append((entry, rough_sound(entry.word), margin - log(doubt)))
        found = []
        for entry, sound, margin in candidates:
            start, word, _ = entry
            heard = text[start : start + len(word)]
            changed = [at for at, meant in enumerate(word, start) if meant != text[at]]
            if changed and all(hotword_lengths[at] < len(word) for at in changed):
                slip_cost = sum(map(_mishearing_cost, word, heard, sound, rough_sound(heard)))
                slip_cost += REAL_WORD_COST * as_written.has_words_at(changed)
                gain = as_written.gain_with(entry) - slip_cost - margin
                found.append(_Respelling(gain, start, word, sound == rough_sound(heard)))
        return sorted(found, reverse=True)

    def _cost(self, text: str) -> float:
        hotwords = [entry for entry, _ in self._hotwords_like(text)]
        entries = [*self._dictionary.sounding_like(text), *hotwords]
        return WordLattice(text, entries, self._dictionary.unknown_cost).cost

    def _hotwords_like(self, text: str) -> Iterator[tuple[Entry, Sound]]:
        """Yield each hotword, shortest first, that sounds like a stretch, bar one syllable."""
        sounds = rough_sound(text)
        for length in self._lengths:
            for start in range(len(text) - length + 1):
                keys = _with_a_gap(sounds[start : start + length])
                for hotword, sound in {
                    each for key in keys for each in self._by_sound.get(key, ())
                }:
                    yield Entry(start, hotword, self._hotword_costs[hotword]), sound


def _respell(text: str, swaps: Iterable[_Swap]) -> str:
    """Make the swaps in the text. Of those that overlap, the first wins."""
    characters = list(text)
    settled: set[int] = set()
    for start, meant in swaps:
        places = range(start, start + len(meant))
        if settled.isdisjoint(places):
            characters[start : places.stop] = meant
            settled.update(places)
    return "".join(characters)


def _swaps(text: str, rival: str) -> Iterator[_Swap]:
    """Yield the places where two readings differ, but agree on the number of syllables."""
    matcher = SequenceMatcher(None, text, rival, autojunk=False)
    for change, start, end, rival_start, rival_end in matcher.get_opcodes():
        own, lent = text[start:end], rival[rival_start:rival_end]
        if change == "replace" and len(own) == len(lent) and all(map(_may_change, own + lent)):
            yield _Swap(start, lent)


def _may_change(character: str) -> bool:
    return character.isalpha() and not character.isascii() and character not in NEGATING


def _with_a_gap(sound: Sound) -> Iterator[Sound]:
    return ((*sound[:at], _ANY, *sound[at + 1 :]) for at in range(len(sound)))


def _mishearing_cost(meant: str, heard: str, meant_sound: str, heard_sound: str) -> float:
    if meant == heard:
        return 0.0
    if not (_may_change(meant) and _may_change(heard)):
        return inf
    if meant_sound != heard_sound:
        return AKIN_COST if are_akin(meant_sound, heard_sound) else inf
    if toned_syllable(meant) == toned_syllable(heard):
        return SAME_TONE_COST
    return OTHER_TONE_COST if syllable(meant) == syllable(heard) else BLURRED_COST
