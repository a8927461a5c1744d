"""How Chinese characters sound."""

import re

from pypinyin import lazy_pinyin
from pypinyin.contrib.tone_convert import to_normal
from pypinyin.pinyin_dict import pinyin_dict

from kesheng.text.memo import Memo

Sound = tuple[str, ...]

# What accents, and so recognisers, run together: zh and z, ing and in.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[aie]n)g$")
_INITIAL = re.compile("[^aeiouv]*")

_readings = Memo[str, list[str]](lazy_pinyin)
_toneless = Memo[str, str](to_normal)
_rough = Memo[str, str](lambda character: _BLURRED.sub("", syllable(character)))


def toned_syllable(character: str) -> str:
    """In its usual reading. What is not Chinese stands for itself."""
    return pinyin_dict.get(ord(character), character).partition(",")[0] or character


def syllable(character: str) -> str:
    return _toneless[toned_syllable(character)] if ord(character) in pinyin_dict else character


def rough_sound(text: str) -> Sound:
    """With each character in its usual reading."""
    return tuple(map(_rough.__getitem__, text))


def rough_sounds(word: str) -> set[Sound]:
    """Of a known word, in which a character may have another reading: 沓 in 拖沓."""
    sounds = rough_sound(word), tuple(_BLURRED.sub("", each) for each in _readings[word])
    # pypinyin runs together the characters that it does not know.
    return {sound for sound in sounds if len(sound) == len(word)}


def possible_sounds(term: str) -> set[Sound]:
    """Of a word that no dictionary knows, where any one character may have its second reading."""
    usual, sounds = rough_sound(term), rough_sounds(term)
    for at, character in enumerate(term):
        for reading in pinyin_dict.get(ord(character), "").split(",")[1:2]:
            sounds.add((*usual[:at], _BLURRED.sub("", _toneless[reading]), *usual[at + 1 :]))
    return sounds


def are_akin(first: str, second: str) -> bool:
    """Whether two rough syllables share their initial or their final, as ke and ge do."""
    first_final, second_final = (_INITIAL.sub("", each, count=1) for each in (first, second))
    same_initial = first.removesuffix(first_final) == second.removesuffix(second_final)
    return (first + second).isascii() and (same_initial or first_final == second_final)
