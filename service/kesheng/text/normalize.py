"""One spelling for text that people and recognisers write in several ways."""

import unicodedata

from opencc import OpenCC

from kesheng.text.memo import Memo

_to_simplified = OpenCC("t2s")
_folded = Memo[int, str](lambda code_point: _fold(chr(code_point)))


def normalize(text: str) -> str:
    """Make text simplified, lower case and half width, one for one, so that offsets still hold."""
    return text.translate(_folded)


def _fold(character: str) -> str:
    if character in "\r\n":
        return "\n"
    if not character.isprintable():
        return " "
    if character == "著":  # Taiwan's 着. OpenCC keeps it for 著名, which says less of a class.
        return "着"
    folded: str = _to_simplified.convert(unicodedata.normalize("NFKC", character).lower())
    return folded if len(folded) == 1 else character
