"""Cut text into words with jieba."""

import warnings
from dataclasses import dataclass
from functools import cache, lru_cache

from kesheng.text.lexicon import JUDGEMENTS, MODIFIERS, ROLES, Role

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba imports pkg_resources and has old-style escapes
    import jieba

# jieba's dictionary comes from news. This lifts classroom words to the level of common ones.
LEXICON_WORD_FREQUENCY = 2000


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    role: Role | None


class Segmenter:
    """A private jieba tokenizer that keeps the lexicon's words whole. Safe to share."""

    def __init__(self) -> None:
        self._jieba = tokenizer = jieba.Tokenizer()
        # jieba's own start-up logs, and trusts a cache in the shared temporary folder.
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
        for word in ROLES:
            if not word.isascii():  # or jieba would find "no" in "knowledge"
                frequency = max(tokenizer.suggest_freq(word), LEXICON_WORD_FREQUENCY)
                tokenizer.add_word(word, frequency)

    def cut(self, text: str) -> list[Word]:
        """Every character of `text` is in exactly one word, spaces and punctuation too."""
        words = []
        start = 0
        # The HMM guesses names, and would glue a negator to its neighbour as one.
        for entry in self._jieba.cut(text, HMM=False):
            for word in (entry,) if entry.isascii() else _parts(entry):
                end = start + len(word)
                words.append(Word(word, start, end, ROLES.get(word)))
                start = end
        return words


@cache
def shared_segmenter() -> Segmenter:
    """Loading jieba's dictionary takes a second, so a process does it once."""
    return Segmenter()


@lru_cache(maxsize=65_536)
def _parts(entry: str) -> tuple[str, ...]:
    """Open up dictionary entries such as 太棒了 and 思路清晰, which hide their parts' roles."""
    if entry not in ROLES:
        for cut in range(1, len(entry)):
            head, tail = entry[:cut], entry[cut:]
            if ROLES.get(head) in MODIFIERS and ROLES.get(tail.removesuffix("了")) in JUDGEMENTS:
                return (head, tail) if tail in ROLES else (head, tail[:-1], "了")
            if len(head) > 1 and len(tail) > 1 and (head in ROLES or tail in ROLES):
                return head, tail
    return (entry,)
