"""Cut text into words with jieba."""

import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log
from string import ascii_letters, digits

from kesheng.text.lexicon import JUDGEMENTS, MODIFIERS, ROLES, TRYING, Role

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba imports pkg_resources and has old-style escapes
    import jieba

# jieba's dictionary comes from news. This lifts classroom words to the level of common ones.
LEXICON_WORD_FREQUENCY = 2000
LATIN = frozenset(ascii_letters + digits)


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    role: Role | None


class Segmenter:
    """jieba's dictionary and method, with the lexicon's words kept whole. Safe to share."""

    def __init__(self) -> None:
        tokenizer = jieba.Tokenizer()
        # jieba's own start-up logs, and trusts a cache in the shared temporary folder.
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
        tokenizer.initialized = True
        for word in ROLES:
            if not word.isascii():  # or jieba would find "no" in "knowledge"
                frequency = max(tokenizer.suggest_freq(word), LEXICON_WORD_FREQUENCY)
                tokenizer.add_word(word, frequency)
        # What a word costs a cutting, or 0 for what only begins a word.
        cost_of = {
            count: log(tokenizer.total / count) for count in set(tokenizer.FREQ.values()) - {0}
        }
        self._costs = {word: cost_of.get(count, 0.0) for word, count in tokenizer.FREQ.items()}
        self._unknown_cost = log(tokenizer.total)

    def cut(self, text: str) -> list[Word]:
        """Every character of `text` is in exactly one word, spaces and punctuation too."""
        words = []
        start = 0
        for entry in self._entries(text):
            for word, role in _parts_with_roles(entry):
                end = start + len(word)
                words.append(Word(word, start, end, role))
                start = end
        if "好" in text or "难" in text:
            _settle_roles(words)
        return words

    def _entries(self, text: str) -> list[str]:
        """The likeliest cutting, as jieba finds it without its HMM, in less time.

        The HMM guesses names, and would glue a negator to its neighbour as one.
        """
        cost_of, size = self._costs.get, len(text)
        cost_from, best_end = [0.0] * (size + 1), [0] * size
        for start in range(size - 1, -1, -1):
            end = chosen = start + 1
            cost = cost_of(text[start])
            least = (cost or self._unknown_cost) + cost_from[end]
            while cost is not None and end < size:
                end += 1
                if (cost := cost_of(text[start:end])) and cost + cost_from[end] <= least:
                    least, chosen = cost + cost_from[end], end
            cost_from[start], best_end[start] = least, chosen
        entries, start = [], 0
        while start < size:
            end = best_end[start]
            if end == start + 1 and text[start] in LATIN:
                while end < size and text[end] in LATIN and best_end[end] == end + 1:
                    end += 1
            entries.append(text[start:end])
            start = end
        return entries


@cache
def shared_segmenter() -> Segmenter:
    """Loading jieba's dictionary takes a second, so a process does it once."""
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


@lru_cache(maxsize=65_536)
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
