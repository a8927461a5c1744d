"""Rewrite each engine's own spelling as simplified Chinese with Chinese punctuation."""

import re
from functools import cache

from opencc import OpenCC

_HAN = "\u3007\u3400-\u9fff"
CLAUSE_MARKS = "，。！？；：、…"

_CHINESE_MARKS = str.maketrans(",.!?;:﹐﹑﹔﹖﹗､｡", "，。！？；：，、；？！、。")
# A mark next to Chinese is Chinese. Those inside 3.5, 8:30 or an English phrase stay.
_FOREIGN_MARKS = re.compile(rf"(?<=[{_HAN}]) ?[,.!?;:]+|[,.!?;:]+(?= ?[{_HAN}]|$)|[﹐﹑﹔﹖﹗､｡]")
_SPACE_BETWEEN_HAN = re.compile(rf"(?<=[{_HAN}]) (?=[{_HAN}])")
_RUN_OF_MARKS = re.compile(rf" ?(……|[{CLAUSE_MARKS}])[ {CLAUSE_MARKS}]*")
# Taiwan writes 著 for 着 too, and OpenCC leaves it. These are the words where 著 is right.
_TAIWAN_ZHE = re.compile("(?<![显卓昭原名专编巨论译土所合])著(?!名|作|称|述|者|有《|书立)")


def tidy(text: str, *, space_between_han: str) -> str:
    """Rewrite an engine's text. A space is a word gap to one engine, and a pause to another."""
    text = " ".join(text.replace("\N{REPLACEMENT CHARACTER}", "").split())
    if not any(character.isalnum() for character in text):
        return ""
    if has_han(text):
        text = re.sub(r"\.{3,}", "……", simplify(text))
        text = _FOREIGN_MARKS.sub(lambda marks: marks[0].translate(_CHINESE_MARKS), text)
        text = _SPACE_BETWEEN_HAN.sub(space_between_han, text)
    return _RUN_OF_MARKS.sub(r"\1", text).lstrip(CLAUSE_MARKS)


def has_han(text: str) -> bool:
    return bool(re.search(f"[{_HAN}]", text))


def simplify(text: str) -> str:
    return _TAIWAN_ZHE.sub("着", _converter("t2s").convert(text))


def in_both_scripts(text: str) -> set[str]:
    return {text, _converter("s2t").convert(text)}


@cache
def _converter(direction: str) -> OpenCC:
    return OpenCC(direction)
