"""How Chinese characters sound."""

import json
import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from kesheng.text.memo import Memo

Sound = tuple[str, ...]

# What accents, and so recognisers, run together: zh and z, ing and in.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[aie]n)g$")
_INITIAL = re.compile("[^aeiouv]*")


@cache
def _reading_table() -> dict[str, str]:
    """Load pypinyin's readings by code point. Importing it would load 45 MB of phrases too."""
    path = Path(str(distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json")))
    table: dict[str, str] = json.loads(path.read_text(encoding="utf-8"))
    return table


def _readings(character: str) -> list[str]:
    """List a character's readings with tones, the usual one first. Only Chinese has any."""
    return list(filter(None, _reading_table().get(str(ord(character)), "").split(",")))


@cache
def _toneless(reading: str) -> str:
    letters = unicodedata.normalize("NFD", reading).replace("u\N{COMBINING DIAERESIS}", "v")
    return "".join(filter(str.isascii, letters))


def toned_syllable(character: str) -> str:
    """Return a character's usual reading, with its tone. What is not Chinese stands for itself."""
    return next(iter(_readings(character)), character)


def _usual_syllable(character: str) -> str:
    return next(map(_toneless, _readings(character)), character)


_syllables = Memo[str, str](_usual_syllable)
_rough = Memo[str, str](lambda character: _BLURRED.sub("", _usual_syllable(character)))
_has_other_sounds = Memo[str, bool](
    lambda character: len(set(map(_toneless, _readings(character)))) != 1
)


def syllable(character: str) -> str:
    return _syllables[character]


def rough_sound(text: str) -> Sound:
    """Return the text's blurred syllables, with each character in its usual reading."""
    return tuple(map(_rough.__getitem__, text))


@cache  # training builds several readers, which know nearly the same words
def rough_sounds(word: str) -> frozenset[Sound]:
    """Return a known word's sounds, in which a character may have another reading: 沓 in 拖沓."""
    if not any(map(_has_other_sounds.__getitem__, word)):  # most words, and pypinyin is slow
        return frozenset({rough_sound(word)})
    from pypinyin import lazy_pinyin

    sounds = rough_sound(word), tuple(_BLURRED.sub("", each) for each in lazy_pinyin(word))
    # pypinyin runs together the characters that it does not know.
    return frozenset(sound for sound in sounds if len(sound) == len(word))


def possible_sounds(term: str) -> set[Sound]:
    """Return a word's sounds, in which any one character may have its second reading."""
    usual = rough_sound(term)
    sounds = {usual}
    for at, character in enumerate(term):
        for reading in _readings(character)[1:2]:
            sounds.add((*usual[:at], _BLURRED.sub("", _toneless(reading)), *usual[at + 1 :]))
    return sounds


def are_akin(first: str, second: str) -> bool:
    """Tell whether two rough syllables share their initial or their final, as ke and ge do."""
    first_final, second_final = (_INITIAL.sub("", each, count=1) for each in (first, second))
    same_initial = first.removesuffix(first_final) == second.removesuffix(second_final)
    return (first + second).isascii() and (same_initial or first_final == second_final)
