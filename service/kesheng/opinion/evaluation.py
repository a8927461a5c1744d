"""Measure how well the reader's predictions agree with labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kesheng.opinion.comment import SENTIMENTS, Comment

CONFIDENCE_BINS = 10


class Prediction(NamedTuple):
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
    confusion: dict[str, dict[str, int]]  # by label, then by prediction


def measure(predictions: Sequence[Prediction]) -> Figures:
    pairs = Counter((label, comment.sentiment) for label, comment in predictions)
    labelled = Counter(label for label, _ in predictions)
    read = Counter(comment.sentiment for _, comment in predictions)
    present = [label for label in SENTIMENTS if labelled[label]]
    return Figures(
        rows=len(predictions),
        balanced_accuracy=_balanced_accuracy(predictions),
        macro_f1=fmean(2 * pairs[each, each] / (labelled[each] + read[each]) for each in present),
        accuracy=fmean(prediction.is_right for prediction in predictions),
        calibration_error=_calibration_error(predictions),
        confusion={label: {each: pairs[label, each] for each in SENTIMENTS} for label in present},
    )


def _balanced_accuracy(predictions: Sequence[Prediction]) -> float | None:
    """Average the accuracy of polarity's sign on praise and on complaints. 0 is wrong for both."""
    praise = [comment.polarity > 0 for label, comment in predictions if label == "positive"]
    complaints = [comment.polarity < 0 for label, comment in predictions if label == "negative"]
    return (fmean(praise) + fmean(complaints)) / 2 if praise and complaints else None


def _calibration_error(predictions: Sequence[Prediction]) -> float:
    """Return the gap between confidence and accuracy in bins of equal width, averaged over rows."""
    confidence = np.array([prediction.comment.confidence for prediction in predictions])
    excess = confidence - [prediction.is_right for prediction in predictions]
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, excess)).sum() / len(predictions))
