"""Cut text into words with jieba."""

import warnings
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from math import exp, log
from operator import add, itemgetter
from string import ascii_letters, digits

from kesheng.text.lexicon import JUDGEMENTS, MODIFIERS, ROLES, TRYING, Role
from kesheng.text.memo import Memo

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba imports pkg_resources and has old-style escapes
    import jieba

# jieba's dictionary comes from news. This lifts classroom words to the level of common ones.
LEXICON_WORD_FREQUENCY = 2000
COMMON_WORDS = 20_000
LATIN = frozenset(ascii_letters + digits)


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    role: Role | None


def load_jieba() -> jieba.Tokenizer:
    """Its own start-up logs, and trusts a cache in the shared temporary folder."""
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


class Segmenter:
    """jieba's dictionary and method, with the lexicon's words kept whole. Safe to share."""

    def __init__(self) -> None:
        tokenizer = load_jieba()
        for word in ROLES:
            if not word.isascii():  # or jieba would find "no" in "knowledge"
                frequency = max(tokenizer.suggest_freq(word), LEXICON_WORD_FREQUENCY)
                tokenizer.add_word(word, frequency)
        # What a word costs a cutting, or 0 for what only begins a word.
        cost_of = {
            count: log(tokenizer.total / count) for count in set(tokenizer.FREQ.values()) - {0}
        }
        # Small tables, with the common words side by side, stay in the CPU's cache.
        counts = sorted(tokenizer.FREQ.items(), key=itemgetter(1), reverse=True)
        costs = {word: cost_of.get(count, 0.0) for word, count in counts}
        self._of_character = {word: cost for word, cost in costs.items() if len(word) == 1 and cost}
        self._of_pair = {word: cost for word, cost in costs.items() if len(word) == 2}
        self._of_longer = {word: cost for word, cost in costs.items() if len(word) > 2}
        self._unknown_cost = log(tokenizer.total)
        self._parts = Memo(_parts_with_roles)
        self._parts.fill(word for word, _ in counts[:COMMON_WORDS])

    def cut(self, text: str) -> list[Word]:
        """Every character of `text` is in exactly one word, spaces and punctuation too."""
        words = []
        start, size, best_end = 0, len(text), self._best_ends(text)
        while start < size:
            end = best_end[start]
            if end == start + 1 and text[start] in LATIN:
                while end < size and text[end] in LATIN and best_end[end] == end + 1:
                    end += 1
            for word, role in self._parts[text[start:end]]:
                end = start + len(word)
                words.append(Word(word, start, end, role))
                start = end
        if "好" in text or "难" in text:
            _settle_roles(words)
        return words

    def chance(self, word: str) -> float:
        """The word's share of general text. Any character is a word, and what is none has 0."""
        if len(word) == 1:
            return exp(-self._of_character.get(word, self._unknown_cost))
        cost = (self._of_pair if len(word) == 2 else self._of_longer).get(word)
        return exp(-cost) if cost else 0.0

    def _best_ends(self, text: str) -> list[int]:
        """For each place, where a word from there ends in the likeliest cutting.

        This is jieba's method, in less time and without its HMM. The HMM guesses names, and would
        glue a negator to its neighbour as one.
        """
        size = len(text)
        alone = list(map(self._of_character.get, text, repeat(self._unknown_cost)))
        paired = [*map(self._of_pair.get, map(add, text, text[1:])), None]
        cost_from, best_end = [0.0] * (size + 1), [0] * size
        for start in range(size - 1, -1, -1):
            end = chosen = start + 1
            least, cost = alone[start] + cost_from[end], paired[start]
            while cost is not None:
                end += 1
                if cost and cost + cost_from[end] <= least:
                    least, chosen = cost + cost_from[end], end
                cost = self._of_longer.get(text[start : end + 1]) if end < size else None
            cost_from[start], best_end[start] = least, chosen
        return best_end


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
