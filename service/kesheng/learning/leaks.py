"""Columns that give the outcome away: a model leans on them, and they are not known in time."""

from collections.abc import Collection

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats
from kesheng.learning.base import Notice, rank_correlation
from kesheng.learning.columns import Selection
from kesheng.learning.features import FeatureValues
from kesheng.learning.headings import (
    EARLIER,
    PART_OF_TERM,
    RESULT,
    is_running_total,
    says,
    sensible_direction,
)
from kesheng.learning.model import Leaks, Model
from kesheng.learning.outcome_column import ObservedOutcome

CERTAIN, SUSPECT = 0.98, 0.92
NOTABLE = 0.4


def screen_leaks(
    selection: Selection, observed: ObservedOutcome, asked: Collection[str]
) -> tuple[Selection, list[str]]:
    """Drop the columns that surely give the outcome away, unless named. List the suspects kept."""
    target = observed.outcome.name
    strength = {each.feature.name: _strength(each, observed) for each in selection.used}
    # Beside columns cut off part-way, a stronger one that is not may span the whole course.
    early = [each for name, each in strength.items() if says(PART_OF_TERM, name)]
    most_expected = max([NOTABLE, *(early or [1])])
    screened = Selection([], dict(selection.left_out), list(selection.notices))
    suspects = []
    for reading in selection.used:
        name = reading.feature.name
        is_behaviour = sensible_direction(name) or is_running_total(name)
        is_certain = _is_result(name) or (strength[name] >= CERTAIN and not is_behaviour)
        if is_certain and name not in asked and len(selection.used) > 1:
            screened.left_out[name] = Message.of("it gives the outcome away")
            screened.notices.append(
                Notice(
                    f"{name!r} gives {target!r} away (a leak), and is left out. "
                    "If it is known in time, name it in --features.",
                    f"“{name}”会泄露“{target}”，已排除。如果预测时确实已有此列，可指定使用它。",
                )
            )
            continue
        screened.used.append(reading)
        if is_certain or strength[name] >= SUSPECT or strength[name] > most_expected:
            suspects.append(name)
            screened.notices.append(
                Notice(
                    f"{name!r} may give {target!r} away (a leak). If it is only known at the end, "
                    "the error reported is too low: leave it out of --features.",
                    f"“{name}”可能泄露“{target}”。如果它到期末才能得到，这里的误差就偏乐观，应去掉此列。",
                )
            )
    if not screened.used:
        raise BadInput(
            "Every column gives {target!r} away. Name those known in time with --features.",
            target=target,
        )
    return screened, suspects


def leak_notices(model: Model) -> list[Notice]:
    """Warn whoever uses a model. If it did not keep its leaks, its names and its score tell."""
    leaks = model.leaks or Leaks(
        columns=[each.name for each in model.features if _is_result(each.name)],
        is_formula=(model.scores.auc or 0) >= CERTAIN,
    )
    if not (leaks.columns or leaks.is_formula):
        return []
    target, names = model.outcome.name, leaks.columns or [each.name for each in model.features]
    return [
        Notice(
            f"This model leans on {', '.join(map(repr, names))}, which may give {target!r} away "
            "(a leak). If that is only complete at the end of term, the model is less accurate "
            "than it says, and may list far too many students. Train one without it.",
            f"这个模型依赖“{'”“'.join(names)}”，可能泄露“{target}”。如果这些数据到期末才完整，"
            "模型就没有它显示的那么准，预警名单可能远多于实际。请改用不含这些数据的模型。",
        )
    ]


def _is_result(name: str) -> bool:
    return says(RESULT, name) and not says(EARLIER, name)


def _strength(reading: FeatureValues, observed: ObservedOutcome) -> float:
    """Score a column from 0, if it says nothing of the outcome, to 1 if it settles it."""
    known = ~np.isnan(observed.values)
    values, outcomes = reading.values[known], observed.values[known]
    if observed.outcome.kind == "category":
        outcomes = observed.outcome.is_bad(outcomes).astype(float)
    if reading.feature.levels:
        values = _mean_outcome_of_level(values, outcomes)
    if np.mean(np.isnan(values)) > 0.9:
        return 0.0
    # A blank can tell as much as a value: only those who stayed have an exam mark.
    blanks_lowest = np.nan_to_num(values, nan=np.nanmin(values) - 1)
    strengths = [_agreement(blanks_lowest, outcomes)]
    if np.mean(np.isnan(values)) < 0.5:
        filled = ~np.isnan(values)
        strengths.append(_agreement(values[filled], outcomes[filled]))
    return max(strengths)


def _mean_outcome_of_level(levels: Floats, outcomes: Floats) -> Floats:
    means = np.full(len(levels), np.nan)
    for level in np.unique(levels[~np.isnan(levels)]):
        means[levels == level] = outcomes[levels == level].mean()
    return means


def _agreement(values: Floats, outcomes: Floats) -> float:
    """Return the rank correlation, as a share of the most that the ties allow."""
    if len(np.unique(outcomes)) == 2:
        from sklearn.metrics import roc_auc_score  # slow to import

        return abs(2 * float(roc_auc_score(outcomes == outcomes.max(), values)) - 1)
    correlation = rank_correlation(values, outcomes)
    # Grades cut from the marks correlate at only 0.95 or so, and still give them away.
    most = rank_correlation(np.sort(values * np.sign(correlation)), np.sort(outcomes))
    return abs(correlation) / most if most > 0.5 else abs(correlation)
