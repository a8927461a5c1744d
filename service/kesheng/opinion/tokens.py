"""Cut text into the encoder's input: passages of tokens, each with the sound of its character."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from kesheng.text.normalize import normalize
from kesheng.text.sounds import Sound, rough_sound

# About the longest that the encoder was trained on. It also keeps the work linear in the text.
PASSAGE_TOKENS = 96
OVERLAP_TOKENS = 16


class Passage(NamedTuple):
    ids: list[int]  # between a start and an end token, which cover no text
    sounds: list[int]  # from 1, or 0 for what is not a Chinese character
    spans: list[tuple[int, int]]


class Tokens:
    """Gives the encoder both a character and its sound, which a misheard character keeps."""

    def __init__(self, tokenizer_file: Path, sounds: Sequence[str]) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.enable_truncation(PASSAGE_TOKENS, stride=OVERLAP_TOKENS)
        self._number_of: dict[Sound, int] = {(each,): n for n, each in enumerate(sounds, 1)}

    def passages(self, text: str) -> list[Passage]:
        plain = normalize(text)
        first = self._tokenizer.encode(plain)
        return [
            Passage(each.ids, [self._sound(plain[a:b]) for a, b in each.offsets], each.offsets)
            for each in (first, *first.overflowing)
        ]

    def _sound(self, token: str) -> int:
        return 0 if token.isascii() else self._number_of.get(rough_sound(token), 0)
