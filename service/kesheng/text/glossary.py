"""Lists of terms that a recogniser should know: a course's own, and the one that is shipped."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files

from kesheng.errors import BadInput, TooLarge

MAX_TERMS = 5000
MAX_TERM_CHARACTERS = 30
MAX_LIST_CHARACTERS = 200_000
# No term may add or take away one of these, which would reverse the meaning.
NEGATING = frozenset("不没未非别")

_COMMENT = re.compile(r"^\s*#(?![A-Z]).*", re.MULTILINE)  # #N/A is a cell
# A space parts two Chinese terms, and belongs inside an English one.
_SEPARATOR = re.compile(r"[\r\n\t,;|、。]|(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")
_NUMBERING = re.compile(r"^(?:\(?\d+(?:\)|\.(?!\d))|[-*•·] )\s*")
_WEIGHT = re.compile(r"(?<=[^\x00-\x7f]) +:?[\d.]+$")  # as other recognisers' lists have
# Taken for a term, 术语 would draw in every 属于.
_HEADINGS = frozenset(("序号", "编号", "术语", "词汇", "词语", "热词", "关键词", "名称", "备注"))
_WRAPPING = " \"'“”‘’《》「」\ufeff\u200b"


def parse_terms(text: str) -> tuple[str, ...]:
    """A term a line, or with commas between. Numbering, and weights after a term, are dropped."""
    if len(text) > MAX_LIST_CHARACTERS:
        raise TooLarge("A vocabulary holds up to {limit} terms.", limit=MAX_TERMS)
    pieces = _SEPARATOR.split(_COMMENT.sub("", unicodedata.normalize("NFKC", text)))
    bare = (_bare(piece) for piece in pieces)
    terms = tuple(dict.fromkeys(" ".join(term.split()) for term in bare if _is_term(term)))
    if len(terms) > MAX_TERMS:
        raise TooLarge("A vocabulary holds up to {limit} terms.", limit=MAX_TERMS)
    for term in terms:
        if len(term) > MAX_TERM_CHARACTERS:
            raise BadInput(
                "{start}… is too long for a term. Write one term on each line.", start=term[:12]
            )
    return terms


def _bare(piece: str) -> str:
    return _WEIGHT.sub("", _NUMBERING.sub("", piece.strip(_WRAPPING))).strip(_WRAPPING)


def _is_term(piece: str) -> bool:
    """One character has too many homophones to be told by its sound."""
    return len(piece) > 1 and any(map(str.isalpha, piece)) and piece not in _HEADINGS


@cache
def shipped_terms() -> tuple[str, ...]:
    return parse_terms(files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8"))


def borrow_terms(text: str, other: str, terms: Iterable[str]) -> str:
    """Put in the terms that another reading of the same speech has, and nothing else."""
    spans = [found.span() for term in terms for found in re.finditer(re.escape(term), other)]
    pieces: list[str] = []
    matcher = SequenceMatcher(None, text, other, autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        own, lent = text[start:end], other[other_start:other_end]
        in_term = [any(a <= at < b for a, b in spans) for at in range(other_start, other_end)]
        if len(own) == len(lent):  # the same syllables, however they are written
            for *pair, taken in zip(own, lent, in_term, strict=True):
                pieces.append(pair[taken and NEGATING.isdisjoint(pair)])
        elif (own + lent).isascii() and any(a <= other_start <= other_end <= b for a, b in spans):
            pieces.append(lent)
        else:
            pieces.append(own)
    return "".join(pieces)
