"""How unlikely it is that one character is heard as another. A slip is a natural logarithm."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from kesheng.text.sounds import Syllable, blurred, syllables_of

Slips = NDArray[np.float32]

SAME_SOUND_SLIP = 1.0
# Each of these is added to that, for the tone, the initial and the final.
OTHER_TONE_SLIP, BLURRED_SLIP, NEAR_SLIP, FAR_SLIP = 1.2, 1.5, 3.5, 6.0
MOST_SLIP = 8.5  # of a character that is worth considering
_READING_SLIPS = np.array([0, 1.5, 2.5], np.float32)  # a character's usual reading comes first
# A dash stands for no initial.
_NEAR_INITIALS = (
    "b/p d/t g/k j/q/x z/c/zh/ch j/z/zh q/c/ch x/s/sh n/l r/l d/l f/h m/n b/f b/m -/r -/h -/l"
)

_NUMERAL = r"[\d零〇一二两俩三仨四五六七八九十百千万亿半]"
# A lone 一 is mostly an article, as in 一节课, and so may be written where it was missed.
_ARTICLE = re.compile(rf"(?<![第周期初高大负点]|{_NUMERAL})一(?!{_NUMERAL})")
_NUMBER = re.compile(rf"负?{_NUMERAL}+(?:点{_NUMERAL}+)?")
_NEGATOR = re.compile("[不没无勿否莫甭毋未非别]")
# These negate nothing, and so may be written too. They stay once written: 他未来上课 is a negation.
_NO_NEGATOR = re.compile("未(?=来)|非(?=[常洲])|(?<=[特区分类级性])别|别(?=[人的])")


def keeps_facts(heard: str, meant: str) -> bool:
    """Tell whether a respelling leaves every negation and number as it is, and adds none."""
    for fact, harmless in ((_NEGATOR, _NO_NEGATOR), (_NUMBER, _ARTICLE)):
        old, new = _found(fact, heard), _found(fact, meant)
        if old != new and not old <= new <= old | _found(harmless, meant):
            return False
    return _found(_NO_NEGATOR, heard) <= _found(_NO_NEGATOR, meant)


class Alphabet:
    """Some characters, any of which may have been meant."""

    def __init__(self, characters: Iterable[str]) -> None:
        self.places = {character: place for place, character in enumerate(characters)}
        numbers: dict[Syllable | None, int] = {None: 0}
        self._readings = (
            np.array(
                [
                    [numbers.setdefault(each, len(numbers)) for each in _readings(character)]
                    for character in self.places
                ],
                int,
            )
            .reshape(-1, len(_READING_SLIPS))
            .T.copy()
        )
        self._syllables = [each for each in numbers if each]
        self._part_slips = cache(self._slips_in_part)

    def slips(self, heard: str) -> Slips:
        """Return the slip from each of the characters to this one."""
        pairs = zip(_readings(heard), _READING_SLIPS, strict=True)
        by_syllable = np.min([self._slips_from(each) + slip for each, slip in pairs], axis=0)
        slips: Slips = (by_syllable[self._readings] + _READING_SLIPS[:, np.newaxis]).min(axis=0)
        if heard in self.places:
            slips[self.places[heard]] = 0
        return slips

    def _slips_from(self, heard: Syllable | None) -> Slips:
        slips = np.full(len(self._syllables) + 1, np.inf, np.float32)
        if heard:
            slips[1:] = SAME_SOUND_SLIP + sum(self._part_slips(*each) for each in enumerate(heard))
        return slips

    def _slips_in_part(self, part: int, heard: Any) -> Slips:
        compare = (_initial_slip, _final_slip, _tone_slip)[part]
        return np.array([compare(heard, each[part]) for each in self._syllables], np.float32)


@lru_cache(maxsize=50_000)
def slip(heard: str, meant: str) -> float:
    return float(Alphabet(meant).slips(heard)[0])


def _readings(character: str) -> list[Syllable | None]:
    return [*syllables_of(character), *[None] * len(_READING_SLIPS)][: len(_READING_SLIPS)]


@cache
def _tone_slip(first: int, second: int) -> float:
    return OTHER_TONE_SLIP if first and second and first != second else 0


@cache
def _initial_slip(first: str, second: str) -> float:
    if blurred(first) == blurred(second):
        return BLURRED_SLIP * (first != second)
    pair = {first or "-", second or "-"}
    is_near = any(pair.issubset(group.split("/")) for group in _NEAR_INITIALS.split())
    return NEAR_SLIP if is_near else FAR_SLIP


@cache
def _final_slip(first: str, second: str) -> float:
    if blurred(first) == blurred(second):
        return BLURRED_SLIP * (first != second)
    return NEAR_SLIP if Levenshtein.distance(blurred(first), blurred(second)) == 1 else FAR_SLIP


def _found(pattern: re.Pattern[str], text: str) -> set[tuple[int, str]]:
    return {(each.start(), each[0]) for each in pattern.finditer(text)}
