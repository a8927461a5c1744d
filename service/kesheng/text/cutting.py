"""How likely a text is, by the words that it can be cut into. Costs are natural logarithms."""

from collections.abc import Iterable
from math import inf

from kesheng.text.dictionary import Entry

# The dictionary comes from news, where these are seldom words on their own.
CLASSROOM_WORDS, CLASSROOM_WORD_COST = frozenset("课讲题学教听考记"), 6.0


class Cutting:
    """The likeliest way to cut a text into words, up to each place and from each place on."""

    def __init__(self, text: str, entries: Iterable[Entry], unknown_cost: float) -> None:
        self._costs = [
            {at + 1: CLASSROOM_WORD_COST if character in CLASSROOM_WORDS else unknown_cost}
            for at, character in enumerate(text)
        ]
        self._in_words: set[int] = set()
        for start, word, cost in entries:
            if text.startswith(word, start):
                ends, end = self._costs[start], start + len(word)
                ends[end] = min(cost, ends.get(end, inf))
                self._in_words.update(range(start, end) if len(word) > 1 else ())
        self._before, self._after = [0.0] + [inf] * len(text), [0.0] * (len(text) + 1)
        for start, ends in enumerate(self._costs):
            for end, cost in ends.items():
                self._before[end] = min(self._before[end], self._before[start] + cost)
        for start, ends in reversed(list(enumerate(self._costs))):
            self._after[start] = min(cost + self._after[end] for end, cost in ends.items())

    @property
    def cost(self) -> float:
        return self._before[-1]

    def has_words_at(self, places: Iterable[int]) -> bool:
        """Whether every one of these characters is part of a longer word."""
        return self._in_words.issuperset(places)

    def gain_with(self, entry: Entry) -> float:
        start, word, cost = entry
        return self.cost - self._before[start] - cost - self._after[start + len(word)]
