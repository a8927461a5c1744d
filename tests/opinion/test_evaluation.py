from types import SimpleNamespace

import pytest
from sklearn.metrics import f1_score

from kesheng.opinion.evaluation import Prediction, measure


def test_figures_match_a_worked_example():
    rows = [
        ("positive", "positive", 0.9, 0.95),
        ("positive", "neutral", 0.1, 0.55),  # the lean is right though the label is not
        ("positive", "neutral", 0.0, 0.55),  # no lean is wrong
        ("negative", "negative", -0.8, 0.95),
        ("neutral", "neutral", -0.1, 0.55),
    ]
    figures = measure(
        [
            Prediction(label, SimpleNamespace(sentiment=read, polarity=lean, confidence=confidence))
            for label, read, lean, confidence in rows
        ]
    )
    labels, read, *_ = zip(*rows, strict=True)
    assert figures.balanced_accuracy == pytest.approx((2 / 3 + 1) / 2)
    assert figures.macro_f1 == pytest.approx(f1_score(labels, read, average="macro"))
    assert figures.calibration_error == pytest.approx((0.1 + 0.65) / 5)
    assert figures.confusion["positive"]["neutral"] == 2
