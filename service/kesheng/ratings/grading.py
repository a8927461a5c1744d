"""Learn the overall grade from the items, with the weighted naive Bayes."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import rel_entr

from kesheng.estimators.arrays import Floats
from kesheng.ratings.clusters import min_max
from kesheng.ratings.labels import Labels
from kesheng.ratings.questionnaire import Questionnaire
from kesheng.ratings.results import Grading

if TYPE_CHECKING:
    from kesheng.estimators.naive_bayes import WeightedCategoricalNB

MIN_GRADED = 30
MAX_LEARNED_FROM = 5000
_BLOCK_ROWS = 50_000


def grade(source: Questionnaire, units: Floats) -> Grading | None:
    """Learn the overall grade, or return None if too few give one or all give the same."""
    from sklearn.model_selection import KFold, cross_val_score  # slow to import

    from kesheng.estimators.naive_bayes import WeightedCategoricalNB

    if source.overall is None:
        return None
    names, given = source.overall
    graded = np.flatnonzero(given >= 0)
    if len(graded) < MIN_GRADED or len(np.unique(given[graded])) < 2:
        return None
    levels = min_max(units)[0]
    # Sorted first, so that the order of the file's rows changes nothing.
    graded = graded[np.lexsort([given[graded], *levels[graded].T])]
    sample = np.random.default_rng(0).permutation(graded)[:MAX_LEARNED_FROM]
    rows, grades = levels[sample], given[sample]

    def held_out_accuracy(model: WeightedCategoricalNB) -> float:
        return round(float(cross_val_score(model, rows, grades, cv=KFold(5)).mean()), 3)

    model = WeightedCategoricalNB("fitted").fit(rows, grades)
    starts = range(0, len(levels), _BLOCK_ROWS)
    predicted = np.concatenate([model.predict(levels[at : at + _BLOCK_ROWS]) for at in starts])
    in_words = np.array(names, dtype=object)[predicted]
    by_row = np.full(source.row_count, None, dtype=object)
    by_row[source.rows] = in_words
    return Grading(
        learned_from=len(sample),
        accuracy=held_out_accuracy(WeightedCategoricalNB("fitted")),
        unweighted_accuracy=held_out_accuracy(WeightedCategoricalNB("uniform")),
        commonest_accuracy=round(np.bincount(grades).max() / len(grades), 3),
        weights=_shares(model, [item.name for item in source.reading.items]),
        given=source.overall.counts(given >= 0),
        predicted=Labels(names, predicted).counts(),
        grades=by_row.tolist(),
        filled_in=dict(zip(source.lines[given < 0].tolist(), in_words[given < 0], strict=True)),
    )


def _shares(model: "WeightedCategoricalNB", items: list[str]) -> dict[str, float]:
    """Weigh each item by its exponent times the evidence that it raises to that power.

    The exponent alone would mislead: that of an item that tells nothing can be anything.
    """
    joint = model.feature_count_ / model.class_count_.sum()
    chance = np.outer(joint.sum(axis=1) / len(items), joint.sum(axis=0))
    information = rel_entr(joint, chance).sum(axis=0)
    say = np.bincount(model.attributes_, information * model.feature_weight_).clip(0)
    shares = (say / (say.sum() or 1)).round(3)
    return {items[index]: float(shares[index]) for index in np.argsort(-shares, kind="stable")}
