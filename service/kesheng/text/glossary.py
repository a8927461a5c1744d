"""Hotwords, which a recogniser should know: a course's own, and the list that is shipped."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files

from kesheng.errors import BadInput, TooLarge

MAX_HOTWORDS = 5000
MAX_HOTWORD_CHARACTERS = 30
MAX_LIST_CHARACTERS = 200_000
# No hotword may add or take away one of these, which would reverse the meaning.
NEGATING = frozenset("不没未非别")

_COMMENT = re.compile(r"^\s*#(?![A-Z]).*", re.MULTILINE)  # #N/A is a cell
# A space parts two Chinese hotwords, and belongs inside an English one.
_SEPARATOR = re.compile(r"[\r\n\t,;|、。]|(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")
_NUMBERING = re.compile(r"^(?:\(?\d+(?:\)|\.(?!\d))|[-*•·] )\s*")
_WEIGHT = re.compile(r"(?<=[^\x00-\x7f]) +:?[\d.]+$")  # as other recognisers' lists have
# Taken for a hotword, 术语 would draw in every 属于.
_HEADINGS = frozenset(("序号", "编号", "术语", "词汇", "词语", "热词", "关键词", "名称", "备注"))
_WRAPPING = " \"'“”‘’《》「」\ufeff\u200b"


def parse_hotwords(text: str) -> tuple[str, ...]:
    """Read a list, one a line or parted by commas. Numbering and weights are dropped."""
    if len(text) > MAX_LIST_CHARACTERS:
        raise TooLarge("A vocabulary holds up to {limit} terms.", limit=MAX_HOTWORDS)
    pieces = _SEPARATOR.split(_COMMENT.sub("", unicodedata.normalize("NFKC", text)))
    bare = (_bare(piece) for piece in pieces)
    hotwords = tuple(dict.fromkeys(" ".join(each.split()) for each in bare if _is_hotword(each)))
    if len(hotwords) > MAX_HOTWORDS:
        raise TooLarge("A vocabulary holds up to {limit} terms.", limit=MAX_HOTWORDS)
    for hotword in hotwords:
        if len(hotword) > MAX_HOTWORD_CHARACTERS:
            raise BadInput(
                "{start}… is too long for a term. Write one term on each line.", start=hotword[:12]
            )
    return hotwords


def _bare(piece: str) -> str:
    return _WEIGHT.sub("", _NUMBERING.sub("", piece.strip(_WRAPPING))).strip(_WRAPPING)


def _is_hotword(piece: str) -> bool:
    """One character has too many homophones to be told by its sound."""
    return len(piece) > 1 and any(map(str.isalpha, piece)) and piece not in _HEADINGS


@cache
def shipped_hotwords() -> tuple[str, ...]:
    return parse_hotwords(files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8"))


def borrow_hotwords(text: str, other: str, hotwords: Iterable[str]) -> str:
    """Put in the hotwords that another reading of the same speech has, and nothing else."""
    spans = [found.span() for each in hotwords for found in re.finditer(re.escape(each), other)]
    pieces: list[str] = []
    matcher = SequenceMatcher(None, text, other, autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        own, lent = text[start:end], other[other_start:other_end]
        in_hotword = [any(a <= at < b for a, b in spans) for at in range(other_start, other_end)]
        if len(own) == len(lent):  # the same syllables, however they are written
            for *pair, taken in zip(own, lent, in_hotword, strict=True):
                pieces.append(pair[taken and NEGATING.isdisjoint(pair)])
        elif (own + lent).isascii() and any(a <= other_start <= other_end <= b for a, b in spans):
            pieces.append(lent)
        else:
            pieces.append(own)
    return "".join(pieces)
