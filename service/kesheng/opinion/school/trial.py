"""Whether a newly trained model should replace the one in use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import sqrt
from statistics import fmean
from typing import Self

from kesheng.opinion.comment import Comment
from kesheng.opinion.labelled import Labelled
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school.basics import BASICS, MAX_LOST

# A label with fewer rows would swing the balanced accuracy by chance.
MIN_ROWS_OF_A_LABEL = 10


class Trial:
    """Tries one model after another on the same rows, which the encoder reads only once."""

    def __init__(self, current: OpinionReader, rows: Sequence[Labelled]) -> None:
        self._encoded = current.encode(row.text for row in (*rows, *BASICS))
        self._basics = list(compress(BASICS, self.are_read_right(current, BASICS)))

    def are_read_right(self, reader: OpinionReader, rows: Sequence[Labelled]) -> list[bool]:
        return [
            _agrees(reader.read_encoded(row.text, self._encoded.get(row.text)), row) for row in rows
        ]

    def lost_basics(self, reader: OpinionReader) -> list[str]:
        kept = self.are_read_right(reader, self._basics)
        return [row.text for row, is_kept in zip(self._basics, kept, strict=True) if not is_kept]


def _agrees(comment: Comment, row: Labelled) -> bool:
    """A rating says only which way a comment leans."""
    if row.is_rating:
        return comment.polarity > 0 if row.sentiment == "positive" else comment.polarity < 0
    return comment.sentiment == row.sentiment


@dataclass(frozen=True)
class Accuracy:
    accuracy: float
    balanced_accuracy: float  # the mean of the labels' accuracies
    beats_guessing: bool

    @classmethod
    def of(cls, rows: Sequence[Labelled], is_right: Sequence[bool]) -> Self:
        by_label = defaultdict(list)
        for row, right in zip(rows, is_right, strict=True):
            by_label[row.sentiment].append(right)
        labels = [each for each in by_label.values() if len(each) >= MIN_ROWS_OF_A_LABEL]
        balanced, chance = fmean(map(fmean, labels)), 1 / len(labels)
        error = sqrt(sum(chance * (1 - chance) / len(each) for each in labels)) / len(labels)
        # Models are compared by the figures that people are shown.
        return cls(round(fmean(is_right), 3), round(balanced, 3), balanced > chance + 2 * error)


def objection(current: Accuracy, new: Accuracy, lost_basics: Sequence[str]) -> str | None:
    if not new.beats_guessing:
        return "it does no better than guessing, so check that the labels were read as meant"
    if new.accuracy < current.accuracy or new.balanced_accuracy < current.balanced_accuracy:
        return "it does worse than the current model on held-out comments"
    if len(lost_basics) > MAX_LOST:
        return f"it misreads plain comments that are now read right: {'、'.join(lost_basics[:3])}"
    return None
