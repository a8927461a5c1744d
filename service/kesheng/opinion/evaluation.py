"""How well readings agree with labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kesheng.opinion.comment import SENTIMENTS, Comment

CONFIDENCE_BINS = 10


class Reading(NamedTuple):
    label: str
    comment: Comment

    @property
    def is_right(self) -> bool:
        return self.comment.sentiment == self.label


@dataclass(frozen=True)
class Figures:
    rows: int
    # Of the sign of polarity, on positive and negative rows. None unless there are both.
    balanced_accuracy: float | None
    macro_f1: float  # over the labels that the rows have
    accuracy: float
    calibration_error: float
    confusion: dict[str, dict[str, int]]  # by label, then by reading


def measure(readings: Sequence[Reading]) -> Figures:
    pairs = Counter((label, comment.sentiment) for label, comment in readings)
    labelled = Counter(label for label, _ in readings)
    read = Counter(comment.sentiment for _, comment in readings)
    present = [label for label in SENTIMENTS if labelled[label]]
    return Figures(
        rows=len(readings),
        balanced_accuracy=_balanced_accuracy(readings),
        macro_f1=fmean(2 * pairs[each, each] / (labelled[each] + read[each]) for each in present),
        accuracy=fmean(reading.is_right for reading in readings),
        calibration_error=_calibration_error(readings),
        confusion={label: {each: pairs[label, each] for each in SENTIMENTS} for label in present},
    )


def _balanced_accuracy(readings: Sequence[Reading]) -> float | None:
    """A polarity of 0 is wrong for either label."""
    praise = [comment.polarity > 0 for label, comment in readings if label == "positive"]
    complaints = [comment.polarity < 0 for label, comment in readings if label == "negative"]
    return (fmean(praise) + fmean(complaints)) / 2 if praise and complaints else None


def _calibration_error(readings: Sequence[Reading]) -> float:
    """The gap between confidence and accuracy within bins of equal width, averaged over rows."""
    confidence = np.array([reading.comment.confidence for reading in readings])
    excess = confidence - [reading.is_right for reading in readings]
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, excess)).sum() / len(readings))
