"""Score the kind of a remark, its topic, and whether it is a report, by weighted naive Bayes."""

import hashlib
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kesheng.opinion.model import BUNDLED_MODEL
from kesheng.text.words import Word

FILE = "topics.npz"


class TopicModel:
    """Each feature's score for each of KINDS, for each of TOPICS, and last for a report."""

    def __init__(
        self, features: Sequence[str], weights: NDArray[np.float16], prior: NDArray[np.float32]
    ) -> None:
        self._row_of = {feature: row for row, feature in enumerate(features, 1)}
        self._weights, self.prior = np.pad(weights, [(1, 0), (0, 0)]), prior
        self.digest = hashlib.sha256(weights.tobytes() + prior.tobytes()).hexdigest()

    def by_word(self, words: Sequence[Word]) -> NDArray[np.float32]:
        """Return what each word adds to the prior."""
        by_word = wording_features(words)
        rows = [self._row_of.get(name, 0) for name in chain.from_iterable(by_word)]
        starts = [0, *accumulate(map(len, by_word[:-1]))]
        return np.add.reduceat(self._weights[rows].astype(np.float32), starts)

    def save(self, folder: Path) -> None:
        features, weights = np.array(list(self._row_of)), self._weights[1:]
        np.savez_compressed(folder / FILE, features=features, weights=weights, prior=self.prior)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / FILE) as saved:
            return cls(saved["features"].tolist(), saved["weights"], saved["prior"])


@cache
def bundled_topics() -> TopicModel:
    return TopicModel.load(BUNDLED_MODEL)


def wording_features(words: Sequence[Word]) -> list[list[str]]:
    """List each word, its characters, and the pairs of characters that end in it."""
    by_word, last = [], ""
    for word in words:
        characters = "" if word.text.isascii() else word.text
        pairs = map("".join, pairwise(last + characters))
        by_word.append([f"w{word.text}", *(f"c{c}" for c in characters), *(f"p{p}" for p in pairs)])
        last = characters[-1:]
    return by_word
