"""Ways to cut a comment into terms, for comparing their effect on accuracy."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from kesheng.text.normalize import normalize
from kesheng.text.words import jieba, shared_segmenter  # type: ignore[attr-defined]


@cache
def _stock_jieba() -> Any:
    """jieba with its own dictionary alone, loaded without its log lines and shared cache."""
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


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
    """The terms of the normalised text. None holds a space or a punctuation mark."""
    return [term for term in SEGMENTERS[segmenter](normalize(text)) if term.isalnum()]
