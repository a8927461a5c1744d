"""How Chinese characters sound, without their tones."""

import re

from pypinyin import lazy_pinyin

from kesheng.text.memo import Memo

Sound = tuple[str, ...]

# What accents, and so recognisers, run together: zh and z, ing and in.
_BLURRED = re.compile("(?<=^[zcs])h|(?<=[aie]n)g$")

_readings = Memo[str, list[str]](lazy_pinyin)
_rough = Memo[str, str](lambda character: _BLURRED.sub("", syllable(character)))


def syllable(character: str) -> str:
    return _readings[character][0]


def rough_sound(text: str) -> Sound:
    """With each character in its usual reading."""
    return tuple(map(_rough.__getitem__, text))


def rough_sounds(word: str) -> set[Sound]:
    """Of a known word, in which a character may have another reading: 沓 in 拖沓."""
    sounds = rough_sound(word), tuple(_BLURRED.sub("", each) for each in _readings[word])
    # pypinyin runs together the characters that it does not know.
    return {sound for sound in sounds if len(sound) == len(word)}
