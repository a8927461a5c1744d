"""Cut text into words with jieba."""

import warnings
from dataclasses import dataclass
from functools import cache

from kesheng.text.lexicon import JUDGEMENTS, MODIFIERS, ROLES, TRYING, Role
from kesheng.text.memo import Memo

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


def load_jieba() -> jieba.Tokenizer:
    """Load jieba without its own start-up, which logs and trusts a cache in a shared folder."""
    tokenizer = jieba.Tokenizer()
    with tokenizer.get_dict_file() as file:
        fields = file.read().decode().split()  # each line has a word, its count and its tag
    words, counts = fields[::3], list(map(int, fields[1::3]))
    # jieba also looks up each beginning of a word. Its own `gen_pfdict` takes twice as long.
    frequencies = {word[:end]: 0 for word in words for end in range(1, len(word))}
    frequencies.update(zip(words, counts, strict=True))
    tokenizer.FREQ, tokenizer.total = frequencies, sum(counts)
    tokenizer.initialized = True
    return tokenizer


class Segmenter:
    """jieba, with the lexicon's words kept whole. Threads may share it."""

    def __init__(self) -> None:
        self._jieba = load_jieba()
        for word in ROLES:
            if not word.isascii():  # or jieba would find "no" in "knowledge"
                frequency = max(self._jieba.suggest_freq(word), LEXICON_WORD_FREQUENCY)
                self._jieba.add_word(word, frequency)
        self._parts = Memo(_parts_with_roles)

    def cut(self, text: str) -> list[Word]:
        """Cut `text` so that every character is in exactly one word, spaces and punctuation too."""
        words, start = [], 0
        # The HMM guesses names, and would glue a negator to its neighbour as one.
        for entry in self._jieba.cut(text, HMM=False):
            for word, role in self._parts[entry]:
                words.append(Word(word, start, start + len(word), role))
                start += len(word)
        _settle_roles(words)
        return words

    def chance(self, word: str) -> float:
        """Return the word's share of general text, or 0 for none. Any one character is a word."""
        return float((self._jieba.FREQ.get(word) or len(word) == 1) / self._jieba.total)


@cache
def shared_segmenter() -> Segmenter:
    """Return the process's one segmenter, since loading jieba's dictionary takes a second."""
    return Segmenter()


def _settle_roles(words: list[Word]) -> None:
    """好 is no praise in 好困, and 难 is a negator in 很难跟上."""
    for index, word in enumerate(words):
        if word.text not in ("好", "难"):
            continue
        ahead = words[index + 1 : index + 3]
        if word.text == "好":
            if ahead and ahead[0].role in JUDGEMENTS:
                word.role = Role.EXCESS if ahead[0].text in TRYING else Role.DEGREE
        elif ahead and (ahead[0].role is Role.PRAISE or ahead[0].text in ("不", "说", "让")):
            word.role = Role.NEGATOR


def _parts_with_roles(entry: str) -> tuple[tuple[str, Role | None], ...]:
    return tuple(
        (word, ROLES.get(word)) for word in ((entry,) if entry.isascii() else _parts(entry))
    )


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
