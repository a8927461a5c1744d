"""One spelling for text that people and recognisers write in several ways."""

import unicodedata

from opencc import OpenCC

MAX_REMEMBERED_CHARACTERS = 16_384

_to_simplified = OpenCC("t2s")


class _Folded(dict[int, str]):
    """A table for str.translate that fills itself."""

    def __missing__(self, code_point: int) -> str:
        folded = _fold(chr(code_point))
        if len(self) < MAX_REMEMBERED_CHARACTERS:
            self[code_point] = folded
        return folded


_folded = _Folded()


def normalize(text: str) -> str:
    """Simplified, lower case and half width, character for character, so offsets still hold."""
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
