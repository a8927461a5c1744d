"""Error on students who played no part in fitting, calibrating or choosing their model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.learning.base import ModelPart
from kesheng.learning.fitting import FOLDS, Cohort, fit
from kesheng.learning.layers import Method
from kesheng.learning.outcome import Outcome
from kesheng.learning.predictor import Forecast

MIN_STUDENTS_IN_OTHER_CLASSES = 20


class Scores(ModelPart):
    """How well a model did. A figure is None if it does not apply, or has nobody to measure."""

    mean_error: float | None = None
    root_mean_square_error: float | None = None
    coverage: float | None = None  # of the 90% intervals
    interval_width: float | None = None
    accuracy: float | None = None
    auc: float | None  # of the risk, for a bad outcome
    brier: float
    recall: float | None  # the share of those who ended badly that were listed
    precision: float | None  # the share of those listed who ended badly


class Evaluation(NamedTuple):
    results: Floats
    forecast: Forecast  # by whichever model each fold chose from its own training students
    scores: Scores
    by_method: dict[Method, Scores]

    def by_name(self) -> dict[str, Scores]:
        named = {method.value: scores for method, scores in self.by_method.items()}
        return named | {"chosen": self.scores}

    def as_json(self) -> dict[str, object]:
        return {name: each.model_dump(exclude_none=True) for name, each in self.by_name().items()}


def evaluate(cohort: Cohort, folds: Indexes, hidden: Sequence[int]) -> Evaluation:
    """Run the whole of `fit` without each fold in turn, and forecast that fold."""
    results, chosen = [], []
    forecasts: dict[Method, list[Forecast]] = {method: [] for method in Method}
    for fold in np.unique(folds):
        held = cohort.part(folds == fold)
        fitted = fit(cohort.part(_strangers(cohort, folds == fold)), hidden)
        for method, predictor in fitted.predictors.items():
            forecasts[method].append(predictor.forecast(held.behaviour))
        chosen.append(forecasts[fitted.chosen][-1])
        results.append(held.results)
    truth, forecast = np.concatenate(results), _joined(chosen)
    by_method = {each: score(cohort.outcome, _joined(forecasts[each]), truth) for each in Method}
    # A constant ranks nobody: its AUC would only measure how the folds differ.
    by_method[Method.CONSTANT] = by_method[Method.CONSTANT].model_copy(update={"auc": None})
    return Evaluation(truth, forecast, score(cohort.outcome, forecast, truth), by_method)


def class_folds(cohort: Cohort, classes: Sequence[str]) -> Indexes | None:
    """Deal whole classes into folds, or return None if one would leave too few to learn from."""
    _, of_student, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    fold_of_class, totals = np.zeros(len(sizes), dtype=np.intp), np.zeros(FOLDS)
    for largest in np.argsort(-sizes, kind="stable"):
        fold_of_class[largest] = totals.argmin()
        totals[totals.argmin()] += sizes[largest]
    folds = fold_of_class[of_student]
    others = [cohort.people[_strangers(cohort, folds == fold)] for fold in np.unique(folds)]
    fewest = min(len(np.unique(people)) for people in others)
    return folds if fewest >= MIN_STUDENTS_IN_OTHER_CLASSES else None


def score(outcome: Outcome, forecast: Forecast, results: Floats) -> Scores:
    from sklearn.metrics import roc_auc_score  # slow to import

    bad = outcome.is_bad(results)
    figures = {
        "auc": roc_auc_score(bad, forecast.risk) if 0 < bad.mean() < 1 else None,
        "brier": np.mean((forecast.risk - bad) ** 2),
        "recall": forecast.at_risk[bad].mean() if bad.any() else None,
        "precision": bad[forecast.at_risk].mean() if forecast.at_risk.any() else None,
    }
    values, low, high = forecast.values, forecast.low, forecast.high
    if outcome.kind == "grade":
        values, low, high, results = np.searchsorted(
            outcome.grade_edges(), [values, low, high, results]
        ).astype(float)
    if outcome.kind != "mark":
        figures["accuracy"] = np.mean(values == results)
    if outcome.kind != "category":
        figures |= {
            "mean_error": np.mean(np.abs(values - results)),
            "root_mean_square_error": np.sqrt(np.mean((values - results) ** 2)),
            "coverage": np.mean((low <= results) & (results <= high)),
            "interval_width": np.mean(high - low),
        }
    return Scores(**{name: each and round(float(each), 4) for name, each in figures.items()})


def _strangers(cohort: Cohort, held: Mask) -> Mask:
    """Return the rows of every student who is not among those held out."""
    return ~np.isin(cohort.people, cohort.people[held])


def _joined(forecasts: list[Forecast]) -> Forecast:
    return Forecast._make(map(np.concatenate, zip(*forecasts, strict=True)))
