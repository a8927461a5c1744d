"""Hotwords, which a recogniser should know: a course's own, and the list that is shipped."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from kesheng.errors import BadInput, TooLarge

MAX_HOTWORDS = 5000
MAX_HOTWORD_CHARACTERS = 30
MAX_LIST_CHARACTERS = 200_000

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
