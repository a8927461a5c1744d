"""Guess where a comma belongs, for speech that comes with none."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import log
from typing import Self

from kesheng.text.words import Word

# A rare word is taken for an average one, as if it had been seen this often.
PRIOR_SIGHTINGS = 10


@dataclass(frozen=True)
class Pauses:
    """Naive Bayes on the two words around a gap. The default knows no words and never pauses."""

    base: float = -10.0
    after: dict[str, float] = field(default_factory=dict)
    before: dict[str, float] = field(default_factory=dict)

    def log_odds(self, left: Word, right: Word) -> float:
        return self.base + self.after.get(left.text, 0) + self.before.get(right.text, 0)

    @classmethod
    def learn(cls, phrases: Iterable[Sequence[str]], vocabulary: Collection[str]) -> Self:
        """Count where words stand in phrases that their writers ended with punctuation."""
        seen, first, last = Counter[str](), Counter[str](), Counter[str]()
        for phrase in phrases:
            seen.update(phrase)
            first[phrase[0]] += 1
            last[phrase[-1]] += 1
        rate = (first.total() + 1) / (seen.total() + 2)

        def shifts(at_edge: Counter[str]) -> dict[str, float]:
            rates = {
                word: (at_edge[word] + PRIOR_SIGHTINGS * rate) / (seen[word] + PRIOR_SIGHTINGS)
                for word in sorted(vocabulary)
                if seen[word] >= PRIOR_SIGHTINGS
            }
            return {word: round(_logit(own) - _logit(rate), 1) for word, own in rates.items()}

        return cls(round(_logit(rate), 1), after=shifts(last), before=shifts(first))


def _logit(probability: float) -> float:
    return log(probability / (1 - probability))
