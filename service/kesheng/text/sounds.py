"""How Chinese characters sound."""

import json
import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from kesheng.text.memo import Memo

Sound = tuple[str, ...]

# What accents, and so recognisers, run together: zh and z, ing and in.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[aie]n)g$")
_INITIAL = re.compile("[^aeiouv]*")
# Pinyin spells one final in several ways: wei and gui rhyme, and so do yu, ju and lü.
_SPELLING_RULES = (
    ("^yu|(?<=[jqx])u", "v"),
    ("^yi?", "i"),
    ("^wu?", "u"),
    ("(?<=i)o(?=u)|(?<=u)e(?=i|n$)", ""),
)
_TONE_MARKS = "\u0304\u0301\u030c\u0300"


class Syllable(NamedTuple):
    initial: str
    final: str
    tone: int  # 0 for the neutral one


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


def blurred(pinyin: str) -> str:
    return _BLURRED.sub("", pinyin)


def syllables_of(character: str) -> list[Syllable]:
    """List a character's readings, the usual one first. Only Chinese has any."""
    return list(map(_taken_apart, _readings(character)))


@cache
def _taken_apart(reading: str) -> Syllable:
    letters = _toneless(reading)
    for spelling, sound in _SPELLING_RULES:
        letters = re.sub(spelling, sound, letters)
    final = _INITIAL.sub("", letters, count=1)
    marks = unicodedata.normalize("NFD", reading)
    tone = next((tone for tone, mark in enumerate(_TONE_MARKS, 1) if mark in marks), 0)
    return Syllable(letters.removesuffix(final), final, tone)


def _usual_syllable(character: str) -> str:
    return next(map(_toneless, _readings(character)), character)


_syllables = Memo[str, str](_usual_syllable)
_rough = Memo[str, str](lambda character: blurred(_usual_syllable(character)))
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

    sounds = rough_sound(word), tuple(blurred(each) for each in lazy_pinyin(word))
    # pypinyin runs together the characters that it does not know.
    return frozenset(sound for sound in sounds if len(sound) == len(word))
