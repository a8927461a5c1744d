"""Whether a newly trained model should replace the one in use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Self

from kesheng.opinion.labelled import Labelled
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.school.basics import MAX_LOST

# A label with fewer rows would swing the balanced accuracy by chance.
MIN_ROWS_OF_A_LABEL = 10


def is_read_right(reader: OpinionReader, row: Labelled) -> bool:
    """A rating says only which way a comment leans."""
    comment = reader.read(row.text)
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
