"""Undo a recogniser's slips of the kind 语宿 for 语速."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from pypinyin import lazy_pinyin

from kesheng.text.lexicon import JUDGEMENTS, ROLES, Role
from kesheng.text.words import Word


@lru_cache(maxsize=16_384)
def syllable(character: str) -> str:
    """Pinyin without its tone."""
    return lazy_pinyin(character)[0]


# Sounds that accents, and so recognisers, run together.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[ie]n)g$")
LONGEST_TARGET_CHARACTERS = 4


@lru_cache(maxsize=16_384)
def _blurred(character: str) -> str:
    return _BLURRED.sub("", syllable(character))


class Homophones:
    """Respells characters that make no sense together as a word that sounds the same."""

    def __init__(self, targets: Iterable[str], familiar: Iterable[str]) -> None:
        """Of `targets` that sound alike the first wins. `familiar` pairs are never touched."""
        self._familiar = set(familiar)
        self._by_sound: dict[tuple[str, ...], str] = {}
        for target in targets:
            self._familiar.update(map("".join, pairwise(target)))
            if 2 <= len(target) <= LONGEST_TARGET_CHARACTERS and not target.isascii():
                self._by_sound.setdefault(_sound(target), target)

    def repair(self, text: str, words: Sequence[Word]) -> str:
        """`text`, which `words` were cut from, with each slip replaced at the same offset."""
        odd = [
            at
            for at in range(len(text) - 1)
            if (pair := text[at : at + 2]) not in self._familiar and pair.isalpha()
        ]
        if not odd:
            return text
        characters = list(text)
        edges = {0, *(word.end for word in words)}
        whole_words = {(word.start, word.end) for word in words}
        negators = {word.start for word in words if word.role is Role.NEGATOR}
        repaired_to = 0
        for at in odd:
            for start, end in _spans_over(at):
                # A short slip must be whole words, or too much would sound like something.
                fits = end - start == LONGEST_TARGET_CHARACTERS or {start, end} <= edges
                if not fits or start < repaired_to or end > len(text):
                    continue
                target = self._by_sound.get(_sound(text[start:end]))
                if not target or (start in negators and target[0] != text[start]):
                    continue
                # A real word is not made into a judgement: 遍历 is no slip for 便利.
                if not ((start, end) in whole_words and ROLES.get(target) in JUDGEMENTS):
                    characters[start:end], repaired_to = target, end
        return "".join(characters)


def _sound(word: str) -> tuple[str, ...]:
    """The longer the word, the less exactly it needs to be heard."""
    return tuple(map(syllable if len(word) == 2 else _blurred, word))


def _spans_over(pair_start: int) -> Iterator[tuple[int, int]]:
    """Those that hold the pair, longest first."""
    for length in range(LONGEST_TARGET_CHARACTERS, 1, -1):
        for start in range(pair_start + 2 - length, pair_start + 1):
            yield start, start + length
