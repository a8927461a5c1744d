"""One spelling for text that people and recognisers write in several ways."""

import unicodedata
from functools import lru_cache

from opencc import OpenCC

_to_simplified = OpenCC("t2s")


def normalize(text: str) -> str:
    """Simplified, lower case and half width, character for character, so offsets still hold."""
    return "".join(map(_fold, text))


@lru_cache(maxsize=16_384)
def _fold(character: str) -> str:
    if character in "\r\n":
        return "\n"
    if not character.isprintable():
        return " "
    if character == "著":  # Taiwan's 着. OpenCC keeps it for 著名, which says less of a class.
        return "着"
    folded: str = _to_simplified.convert(unicodedata.normalize("NFKC", character).lower())
    return folded if len(folded) == 1 else character
