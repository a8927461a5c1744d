"""Undo a recogniser's slips of the kind 语宿 for 语速."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from pypinyin import lazy_pinyin

from kesheng.text.lexicon import ROLES
from kesheng.text.words import Word


@lru_cache(maxsize=16_384)
def syllable(character: str) -> str:
    """Pinyin without its tone."""
    return lazy_pinyin(character)[0]


class Homophones:
    """Respells two characters that make no sense together as a word that sounds the same."""

    def __init__(self, targets: Iterable[str], familiar: Collection[str]) -> None:
        """Of `targets` that sound alike the first wins. `familiar` pairs are never touched."""
        self._familiar = familiar
        self._by_sound: dict[tuple[str, ...], str] = {}
        for target in targets:
            if len(target) == 2 and not target.isascii():
                self._by_sound.setdefault(tuple(map(syllable, target)), target)

    def repair(self, text: str, words: Sequence[Word]) -> str:
        """`text`, which `words` were cut from, with each slip replaced at the same offset."""
        characters = list(text)
        repaired_to = 0
        for index, word in enumerate(words):
            pair = text[word.start : word.start + 2]
            if pair in self._familiar or pair in ROLES or word.start < repaired_to:
                continue
            # The pair must be whole words: one of two characters, or two of one.
            if word.start + 2 not in [each.end for each in words[index : index + 2]]:
                continue
            if target := self._by_sound.get(tuple(map(syllable, pair))):
                repaired_to = word.start + 2
                characters[word.start : repaired_to] = target
        return "".join(characters)
