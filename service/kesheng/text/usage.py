"""How likely students are to say a word, going by the counts that a model already holds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from kesheng.text.features import MARKS, START, words_of

# How far the general dictionary is trusted, and at most the word before.
GENERAL_SHARE = 0.1
LAST_WORD_SHARE = 0.7
HALF_TRUSTED_SIGHTINGS = 5
LISTED_WORD_SIGHTINGS = 10


class Usage:
    """A bigram model that falls back on single words, and then on a general dictionary."""

    def __init__(
        self,
        feature_counts: Iterable[tuple[str, float]],
        listed: Iterable[str],
        general_chance: Callable[[str], float],
    ) -> None:
        """`listed` words are expected even if they were never counted."""
        self._counts = dict(feature_counts)
        self._features = sorted(self._counts)
        words: dict[str, float] = defaultdict(float, dict.fromkeys(listed, LISTED_WORD_SIGHTINGS))
        for feature, count in self._counts.items():
            if feature[0] == "w":
                words[words_of(feature)[0]] += count
        self.sightings = dict(words)
        self._general_chance = general_chance
        self._share_of_a_sighting = (1 - GENERAL_SHARE) / sum(words.values())
        # Filled as words come up, since most never do, and a training builds several of these.
        self._after: dict[str, tuple[float, dict[str, float]]] = {}

    def chance(self, word: str) -> float:
        """Return how likely a student is to say a word, or 0 for what is no word."""
        own = self._share_of_a_sighting * self.sightings.get(word, 0)
        return own + GENERAL_SHARE * self._general_chance(word)

    def after(self, last: str) -> tuple[float, dict[str, float]]:
        """Return the share that `chance` keeps after this word, and what its followers gain."""
        if last not in self._after:
            if not (following := self._followers(last)):
                return 1.0, {}
            seen = sum(following.values()) if last == START else self.sightings.get(last, 0)
            share = LAST_WORD_SHARE / (seen + HALF_TRUSTED_SIGHTINGS)
            chances = {word: share * count for word, count in following.items()}
            self._after[last] = 1 - share * seen, chances
        return self._after[last]

    def _followers(self, last: str) -> dict[str, float]:
        following: dict[str, float] = defaultdict(float)
        for mark in sorted(MARKS):
            pair = f"p{mark}{last}"
            # A space ends the first word, and "!" is the next character in order.
            start, end = (bisect_left(self._features, pair + each) for each in " !")
            for feature in self._features[start:end]:
                following[feature[len(pair) + 1 :]] += self._counts[feature]
        return following
