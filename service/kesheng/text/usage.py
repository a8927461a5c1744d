"""How likely students are to say a word, going by the counts that a model already holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from kesheng.text.features import START, words_of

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
        counts: dict[str, float] = defaultdict(float, dict.fromkeys(listed, LISTED_WORD_SIGHTINGS))
        followers: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for feature, count in feature_counts:
            match words_of(feature):
                case [word]:
                    counts[word] += count
                case [last, word]:
                    followers[last][word] += count
        self.sightings = dict(counts)
        self._general_chance = general_chance
        self._share_of_a_sighting = (1 - GENERAL_SHARE) / sum(counts.values())
        counts[START] = sum(followers[START].values())
        self._after: dict[str, tuple[float, dict[str, float]]] = {}
        for last, following in followers.items():
            share = LAST_WORD_SHARE / (counts[last] + HALF_TRUSTED_SIGHTINGS)
            chances = {word: share * count for word, count in following.items()}
            self._after[last] = 1 - share * counts[last], chances

    def chance(self, word: str) -> float:
        """Return how likely a student is to say a word, or 0 for what is no word."""
        own = self._share_of_a_sighting * self.sightings.get(word, 0)
        return own + GENERAL_SHARE * self._general_chance(word)

    def after(self, last: str) -> tuple[float, dict[str, float]]:
        """Return the share that `chance` keeps after this word, and what its followers gain."""
        return self._after.get(last) or (1.0, {})
