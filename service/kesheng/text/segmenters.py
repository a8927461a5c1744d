"""Ways to cut a comment into tokens, for comparing their effect on accuracy."""

from collections.abc import Callable, Iterable
from functools import cache

from kesheng.text.normalize import normalize
from kesheng.text.words import load_jieba, shared_segmenter

_stock_jieba = cache(load_jieba)


def _characters(longest: int) -> Callable[[str], Iterable[str]]:
    return lambda text: (
        text[start : start + length]
        for start in range(len(text))
        for length in range(1, min(longest, len(text) - start) + 1)
    )


SEGMENTERS: dict[str, Callable[[str], Iterable[str]]] = {
    "jieba": lambda text: _stock_jieba().cut(text),
    "jieba-full": lambda text: _stock_jieba().cut(text, cut_all=True),
    "jieba-search": lambda text: _stock_jieba().cut_for_search(text),
    "jieba-lexicon": lambda text: (word.text for word in shared_segmenter().cut(text)),
    "characters": _characters(1),
    "bigrams": _characters(2),
    "trigrams": _characters(3),
}


def segment(text: str, segmenter: str = "jieba") -> list[str]:
    """Cut the normalised text into tokens. None holds a space or a punctuation mark."""
    return [token for token in SEGMENTERS[segmenter](normalize(text)) if token.isalnum()]
