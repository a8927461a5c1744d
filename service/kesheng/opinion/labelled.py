"""Hold comments with a label, and divide them into folds that share nothing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from kesheng.estimators.arrays import Indexes
from kesheng.opinion.comment import Sentiment
from kesheng.text.normalize import normalize

FOLDS = 5
STARS = ("1", "2", "3", "4", "5")
_SENTIMENT_OF: dict[str, Sentiment | None] = {
    "positive": "positive",
    "negative": "negative",
    "mixed": "mixed",
    "neutral": "neutral",
    "1": "negative",
    "2": "negative",
    "3": None,  # as often praise or complaint as neither
    "4": "positive",
    "5": "positive",
}


class Labelled(NamedTuple):
    text: str
    label: str  # a sentiment, or a rating of the whole course from "1" to "5"
    course: str | None = None

    @property
    def is_rating(self) -> bool:
        return self.label in STARS

    @property
    def sentiment(self) -> Sentiment | None:
        return _SENTIMENT_OF[self.label]


def fingerprint(text: str) -> str:
    """Hash a text so that punctuation, spacing, case and script make no difference."""
    wording = "".join(filter(str.isalnum, normalize(text)))
    return hashlib.blake2s(wording.encode(), digest_size=8).hexdigest()


def distinct(rows: Iterable[Labelled]) -> list[Labelled]:
    """Keep one row for each wording, with its usual label, in the order of their fingerprints."""
    copies = defaultdict(list)
    for row in rows:
        if any(map(str.isalnum, row.text)):
            copies[fingerprint(row.text)].append(row)
    merged = (_merge(copies[key]) for key in sorted(copies))
    return [row for row in merged if row]


def _merge(copies: Sequence[Labelled]) -> Labelled | None:
    first = min(copies, key=lambda row: (row.text, row.course or ""))
    if all(row.is_rating for row in copies):
        return first._replace(label=median_low(row.label for row in copies))
    (label, votes), *others = Counter(row.label for row in copies).most_common(2)
    return None if others and others[0][1] == votes else first._replace(label=label)


def splits_by_course(rows: Sequence[Labelled]) -> bool:
    """Tell whether there are courses enough for the folds, and none holds over half the rows."""
    sizes = Counter(row.course for row in rows)
    return len(sizes) >= FOLDS and max(sizes.values()) <= len(rows) / 2


def assign_folds(rows: Sequence[Labelled]) -> Indexes:
    """Return each distinct row's fold. A course stays whole, or else labels are spread evenly."""
    if not splits_by_course(rows):
        by_label = np.argsort([row.label for row in rows], kind="stable")
        return np.argsort(by_label) % FOLDS
    fold_of, fold_sizes = {}, [0] * FOLDS
    for course, size in Counter(row.course for row in rows).most_common():
        fold_of[course] = smallest = fold_sizes.index(min(fold_sizes))
        fold_sizes[smallest] += size
    return np.array([fold_of[row.course] for row in rows])
