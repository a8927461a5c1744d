"""Group the answers to a question by what they mean."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize as unit_rows

from kesheng.estimators.arrays import Floats, Indexes
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.topics import FAULTING, FAULTS, QUESTIONS
from kesheng.opinion.wording import wording_vectors
from kesheng.text.normalize import normalize

# Only this many answers are compared each with each, which keeps memory linear.
ANSWERS_AT_ONCE = 600
MAX_CHARACTERS = 200
NEIGHBOUR_SHARE = 0.1
NEIGHBOURS_PULL = 6.0
# No mean over two groups can make up for one such pair.
OPPOSED = -1e9


class Blend(NamedTuple):
    """Says how alike two answers are, and must be, as found on the development classes."""

    wording: float  # its share, beside the encoder's vectors or else the reader's topics
    to_merge: float  # the least mean likeness of two groups, once neighbours have pulled
    to_join: float  # that of one more answer to a finished group


WITH_ENCODER = Blend(wording=0.45, to_merge=0.42, to_join=0.15)
WITHOUT_ENCODER = Blend(wording=0.7, to_merge=0.22, to_join=0.1)

_OF_SOMETHING = "(?:一?[点些]|[讲放做来给留练写看搞用布安组])"
_ASKS_FOR_MORE = re.compile(f"太少|增加|(?<![太很好许不差最么过])多{_OF_SOMETHING}")
_ASKS_FOR_LESS = re.compile(f"[太过]多|减少|取消|(?<![太很缺多至不])少{_OF_SOMETHING}")
_TOPICS = [*FAULTS, *QUESTIONS]
_OPPOSITES = [(key, fault.opposite) for key, fault in FAULTS.items() if fault.opposite]


def group_by_meaning(question: str, texts: Sequence[str], reader: OpinionReader) -> list[list[int]]:
    """Partition the texts' indices, in the same way whatever the order of the texts.

    The largest group comes first, and so does the most typical member of each. An answer like no
    other is a group of one.
    """
    said_by = defaultdict(list)
    for index in sorted(range(len(texts)), key=texts.__getitem__):
        said_by[normalize(texts[index][:MAX_CHARACTERS]).strip()].append(index)
    if len(said_by) < 2:
        return list(said_by.values())
    # In this order, the first answers are a fair sample of all.
    plains = sorted(said_by, key=lambda plain: sha256(plain.encode()).digest())
    counts = np.array([len(said_by[plain]) for plain in plains])
    answers = _Answers(question, plains, reader)
    groups = [
        [index for each in answers.ranked(members, counts) for index in said_by[plains[each]]]
        for members in answers.groups()
    ]
    return sorted(groups, key=len, reverse=True)


class _Answers:
    """Holds distinct answers as vectors, whose products say how alike they are."""

    def __init__(self, question: str, plains: Sequence[str], reader: OpinionReader) -> None:
        comments = list(reader.read_many(plains))
        self._blend = WITH_ENCODER if reader.encoder else WITHOUT_ENCODER
        meaning = reader.encoder.embed(plains) if reader.encoder else list(map(_topics, comments))
        self._meaning = unit_rows(meaning) * (1 - self._blend.wording) ** 0.5
        self._wording = wording_vectors(question, plains) * self._blend.wording**0.5
        leanings = np.array(list(map(_leanings, comments)), np.float32)
        self._asks, self._refuses = np.maximum(leanings, 0), np.maximum(-leanings, 0)

    def groups(self) -> Iterator[Indexes]:
        """Group a sample, let the rest join its groups, and go on with those that joined none."""
        left = np.arange(len(self._meaning))
        while len(left):
            sample, rest = np.split(left, [ANSWERS_AT_ONCE])
            places = self._merge(sample)
            members = sparse.csr_array(places[:, None] == np.unique(places))
            fit = self._parted(self._likeness(rest, sample), rest, sample) @ members
            fit /= members.sum(axis=0)
            joins = fit.max(axis=1) >= self._blend.to_join
            placed = np.concatenate([sample, rest[joins]])
            places = np.concatenate([places, fit[joins].argmax(axis=1)])
            yield from (placed[places == place] for place in np.unique(places))
            left = rest[~joins]

    def ranked(self, members: Indexes, counts: Indexes) -> Indexes:
        """Put first the members that are most like all that their group said."""
        parts = self._meaning[members], self._wording[members]
        typicality = sum(part @ (part.T @ counts[members]) for part in parts)
        return members[np.argsort(-typicality, kind="stable")]

    def _merge(self, sample: Indexes) -> Indexes:
        """Number each answer's group from 0, by average linkage."""
        if len(sample) == 1:
            return np.zeros(1, np.intp)
        likeness = self._parted(self._likeness(sample, sample), sample, sample, to=0)
        likeness = self._parted(_pulled_together(likeness), sample, sample)
        tree = linkage(squareform(np.maximum(1 - likeness, 0), checks=False), "average")
        return np.asarray(fcluster(tree, 1 - self._blend.to_merge, "distance") - 1)

    def _likeness(self, rows: Indexes, columns: Indexes) -> Floats:
        wording = self._wording[rows] @ self._wording[columns].T
        return np.asarray(self._meaning[rows] @ self._meaning[columns].T + wording.toarray())

    def _parted(
        self, likeness: Floats, rows: Indexes, columns: Indexes, to: float = OPPOSED
    ) -> Floats:
        """Set the likeness of opposites, since 太快 and 太慢 are alike in all else."""
        asks, refuses = self._asks, self._refuses
        opposed = asks[rows] @ refuses[columns].T + refuses[rows] @ asks[columns].T
        return np.where(opposed, to, likeness)


def _pulled_together(likeness: Floats) -> Floats:
    """Add to each answer its nearest, so that two with no word in common meet through a third."""
    neighbours = max(1, round(NEIGHBOUR_SHARE * len(likeness)))
    np.fill_diagonal(likeness, 0)
    nearest = likeness >= np.sort(likeness, axis=1)[:, [-neighbours]]
    weights = np.maximum(likeness, 0) * nearest * NEIGHBOURS_PULL / max(neighbours, 4)
    np.fill_diagonal(weights, 1)
    np.fill_diagonal(likeness, 1)
    products = weights @ likeness @ weights.T
    lengths = np.sqrt(products.diagonal())
    return np.asarray(products / np.outer(lengths, lengths))


def _topics(comment: Comment) -> list[bool]:
    # Whatever the point, it was not understood.
    found = {remark.topic for remark in comment.remarks} - {"not_understood"}
    return [topic in found for topic in _TOPICS]


def _leanings(comment: Comment) -> list[int]:
    """Give 1, -1 or 0 for each thing that can be wanted either way."""
    faults = {remark.topic for remark in comment.remarks if remark.kind in FAULTING}
    more, less = (bool(asks.search(comment.text)) for asks in (_ASKS_FOR_MORE, _ASKS_FOR_LESS))
    return [more - less, *((one in faults) - (other in faults) for one, other in _OPPOSITES)]
