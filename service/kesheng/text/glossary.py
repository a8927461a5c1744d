"""Lists of terms that a recogniser should know: a course's own, and the one that is shipped."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from kesheng.errors import BadInput, TooLarge

MAX_TERMS = 5000
MAX_TERM_CHARACTERS = 30
MAX_LIST_CHARACTERS = 200_000

_COMMENT = re.compile(r"^\s*#.*", re.MULTILINE)
# A space parts two Chinese terms, and belongs inside an English one.
_SEPARATOR = re.compile(
    r"[\r\n\t,;|、。]|(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f]|\d+\s*$)", re.MULTILINE
)
_NUMBERING = re.compile(r"^(?:\(?\d+(?:\)|\.(?!\d))|[-*•·] )\s*")
_WRAPPING = " \"'“”‘’《》「」\ufeff\u200b"


def parse_terms(text: str) -> tuple[str, ...]:
    """A term a line, or with commas between. Numbering, and weights after a term, are dropped."""
    if len(text) > MAX_LIST_CHARACTERS:
        raise TooLarge(f"A vocabulary holds up to {MAX_TERMS} terms.")
    pieces = _SEPARATOR.split(_COMMENT.sub("", unicodedata.normalize("NFKC", text)))
    bare = (_NUMBERING.sub("", piece.strip(_WRAPPING)).strip(_WRAPPING) for piece in pieces)
    terms = tuple(dict.fromkeys(" ".join(term.split()) for term in bare if _is_term(term)))
    if len(terms) > MAX_TERMS:
        raise TooLarge(f"A vocabulary holds up to {MAX_TERMS} terms.")
    for term in terms:
        if len(term) > MAX_TERM_CHARACTERS:
            raise BadInput(f"{term[:12]}… is too long for a term. Write one term on each line.")
    return terms


def _is_term(piece: str) -> bool:
    """One character has too many homophones to be told by its sound."""
    return len(piece) > 1 and any(map(str.isalpha, piece))


@cache
def shipped_terms() -> tuple[str, ...]:
    return parse_terms(files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8"))
