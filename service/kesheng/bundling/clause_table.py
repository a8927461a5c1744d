"""Turn training examples into a matrix, with a row for each clause and a column per feature."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Self

import numpy as np
from scipy import sparse

from kesheng.bundling.sources import Example
from kesheng.estimators.arrays import Indexes, Mask
from kesheng.opinion.feature_counts import FeatureCounts
from kesheng.text.clauses import split_clauses, split_phrases
from kesheng.text.features import features_by_word
from kesheng.text.normalize import normalize
from kesheng.text.pauses import Pauses
from kesheng.text.words import shared_segmenter

# Wording from fewer courses could name a teacher or quote one student, so the model keeps none.
MIN_COURSES = 3
# A longer run without punctuation probably lacks some, and would teach the wrong pauses.
MAX_PHRASE_CHARACTERS = 20


@dataclass(frozen=True)
class ClauseTable:
    examples: Sequence[Example]
    features: list[str]
    counts: sparse.csr_array  # how often the clause has the feature
    example_of: Indexes  # for each clause
    pauses: Pauses

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        texts = [shared_segmenter().cut(normalize(example.text)) for example in examples]
        pauses = Pauses.learn(
            phrases=(
                [word.text for word in phrase]
                for example, words in zip(examples, texts, strict=True)
                if example.source == "stars"
                for phrase, _ in split_phrases(words)
                if phrase[-1].end - phrase[0].start <= MAX_PHRASE_CHARACTERS
            ),
            vocabulary=_widespread(examples, ([word.text for word in words] for words in texts)),
        )
        counts, example_of = FeatureCounts(), []
        for index, words in enumerate(texts):
            for clause in split_clauses(words, pauses):
                counts.add(features_by_word(clause))
                example_of.append(index)
        return cls(examples, counts.features, counts.matrix(), np.array(example_of), pauses)

    def subset(self, chosen: Mask) -> Self:
        """Keep the chosen examples' clauses, and only the features a model may keep, sorted."""
        examples = list(compress(self.examples, chosen))
        rows = chosen[self.example_of]
        counts, example_of = self.counts[rows], (np.cumsum(chosen) - 1)[self.example_of[rows]]
        courses = np.array([example.course or "" for example in examples])[example_of]
        names, course_of = np.unique(courses, return_inverse=True)
        in_course = sparse.csr_array((np.ones(len(courses)), (course_of, range(len(courses)))))
        reach = np.where(names == "", MIN_COURSES, 1) @ (in_course @ counts > 0)
        kept = sorted(np.flatnonzero(reach >= MIN_COURSES), key=self.features.__getitem__)
        features = [self.features[column] for column in kept]
        return type(self)(examples, features, counts[:, kept], example_of, self.pauses)

    def familiar_pairs(self) -> list[str]:
        """List the pairs of characters that people do write."""
        pairs = (map("".join, pairwise(normalize(example.text))) for example in self.examples)
        widespread = _widespread(self.examples, pairs)
        return sorted(pair for pair in widespread if pair.isalpha() and not pair.isascii())


def _widespread(examples: Sequence[Example], found: Iterable[Iterable[str]]) -> set[str]:
    """Return what was found in the project's own sentences, or in enough courses."""
    courses: defaultdict[str, set[str | None]] = defaultdict(set)
    for example, pieces in zip(examples, found, strict=True):
        for piece in pieces:
            courses[piece].add(example.course)
    return {piece for piece, seen in courses.items() if None in seen or len(seen) >= MIN_COURSES}
