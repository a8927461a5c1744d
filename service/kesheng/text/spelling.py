"""Write hotwords where any recogniser has their homophones, such as 私政科 for 思政课.

A hotword replaces what sounds like it if the sentence becomes likelier by more than the slip is
unlikely. Costs and gains are natural logarithms.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kesheng.text.dictionary import Dictionary, Entry, WordLattice, shared_dictionary
from kesheng.text.glossary import shipped_hotwords
from kesheng.text.mishearing import NEAR_SLIP, SAME_SOUND_SLIP, keeps_facts, slip

OWN_HOTWORD_COST = 7.5  # as common as 问题
SHIPPED_HOTWORD_COST = 10.0
REAL_WORD_COST = 3.0  # where what was written is a word as well
MARGIN = 2.0  # that a change must gain: any two syllables sound like some word

_LATIN_WORD = re.compile("[A-Za-z][A-Za-z0-9+#]*")


class Swap(NamedTuple):
    start: int
    characters: str  # in place of as many

    @classmethod
    def between(cls, text: str, start: int, meant: str) -> "Swap":
        """Leave out what is the same at either end."""
        changed = [at for at, each in enumerate(meant) if each != text[start + at]] or [0, -1]
        return cls(start + changed[0], meant[changed[0] : changed[-1] + 1])

    @property
    def end(self) -> int:
        return self.start + len(self.characters)

    def places(self, margin: int = 0) -> range:
        return range(self.start - margin, self.end + margin)

    def made_in(self, text: str) -> str:
        return text[: self.start] + self.characters + text[self.end :]

    def places_changed_in(self, text: str) -> list[int]:
        return [at for at, each in enumerate(self.characters, self.start) if each != text[at]]


class Speller:
    """Knows the shipped hotwords, a course's own, and a general dictionary. Safe to share."""

    def __init__(self, own_hotwords: Iterable[str] = ()) -> None:
        self._own_hotwords = dict.fromkeys(own_hotwords, OWN_HOTWORD_COST)
        costs = dict.fromkeys(shipped_hotwords(), SHIPPED_HOTWORD_COST) | self._own_hotwords
        self.latin = {hotword.lower(): hotword for hotword in costs if hotword.isascii()}
        words, general = sorted(costs), shared_dictionary()
        usual_costs = [WordLattice(each, general.written_in(each)).cost for each in words]
        least_costs = np.minimum([costs[each] for each in words], usual_costs)
        self._hotwords = Dictionary(np.array(words), least_costs)
        self._dictionaries = general, self._hotwords

    def correct(self, text: str) -> str:
        """Respell the hotwords in a text, which keeps its length."""
        written, swaps = self.lattice(text), []
        for entry in self._hotwords.misheard_in(written, -MARGIN):
            changed = Swap(entry.start, entry.word).places_changed_in(text)
            cost = entry.cost + entry.slip + REAL_WORD_COST * written.has_words_at(changed)
            gain = written.cost_between(entry.start, entry.end) - cost
            # Only the sound can show that another syllable was said.
            worst = max(map(slip, text[entry.start : entry.end], entry.word))
            if gain > MARGIN and worst < SAME_SOUND_SLIP + NEAR_SLIP:
                swaps.append((gain, entry))
        settled: set[int] = set()
        for _, entry in sorted(swaps, reverse=True):
            swap = Swap(entry.start, entry.word)
            if settled.isdisjoint(swap.places()) and self.allows(text, swap):
                text = swap.made_in(text)
                settled.update(swap.places())
        return _LATIN_WORD.sub(lambda word: self.latin.get(word[0].lower(), word[0]), text)

    def allows(self, text: str, swap: Swap) -> bool:
        """A hotword that is spelled right gives way only to a longer one."""
        meant = swap.made_in(text)
        old, new = self._hotword_lengths(text), self._hotword_lengths(meant)
        changed = swap.places_changed_in(text)
        return keeps_facts(text, meant) and all(new[at] > old[at] for at in changed if old[at])

    def count_own_hotwords(self, text: str) -> int:
        return sum(each.word in self._own_hotwords for each in self._hotwords.written_in(text))

    def lattice(self, text: str) -> WordLattice:
        return WordLattice(text, self.written_in(text))

    def written_in(self, text: str) -> Iterator[Entry]:
        return (entry for each in self._dictionaries for entry in each.written_in(text))

    def misheard_in(self, written: WordLattice, shortfall: float) -> Iterator[Entry]:
        return (
            entry for each in self._dictionaries for entry in each.misheard_in(written, shortfall)
        )

    def _hotword_lengths(self, text: str) -> list[int]:
        lengths = [0] * len(text)
        for each in sorted(self._hotwords.written_in(text), key=lambda each: len(each.word)):
            lengths[each.start : each.end] = [len(each.word)] * len(each.word)
        return lengths
