"""A half-way export beside a model of whole terms.

Half-way, everyone has half the visits and minutes, and read as they stand the whole class would
look to be failing. So running totals are projected to the length of the period that was learned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Floats
from kesheng.learning.base import Notice
from kesheng.learning.features import Feature, FeatureValues
from kesheng.learning.headings import is_completion, is_running_total
from kesheng.learning.model import Model
from kesheng.learning.options import ambiguous
from kesheng.tables.quantities import Unit

MIN_STUDENTS_TO_DOUBT = 20
# Of the learned class's totals. Two finished courses may well differ by half in one of them.
LOW, LOW_IN_MOST_TOTALS, LOW_IN_THE_ONLY_TOTAL = 0.8, 0.65, 0.4


class Pace(NamedTuple):
    progress: float  # the share of the learned period that the file covers
    of_feature: Floats  # what each feature is divided by
    notices: list[Notice]


def pace_of(
    model: Model, readings: Sequence[FeatureValues], stated: float | None, file: str
) -> Pace:
    ratios = {
        reading.feature.name: _ratio(reading.values, encoding.mean, encoding.high)
        for reading, encoding in zip(readings, model.predictor.encodings, strict=True)
    }
    totals = [each.name for each in model.features if _is_total(each)]
    total_ratios = {name: ratios[name] for name in totals if not np.isnan(ratios[name])}
    tasks_set = _share_of_tasks_set(model, readings)
    are_many = len(readings[0].values) >= MIN_STUDENTS_TO_DOUBT
    progress = stated or _found_progress(total_ratios, tasks_set, are_many, file)
    if progress < 1 and tasks_set == 1:
        # With every task set on the first day, the share completed is a running total too.
        shares = [each.name for each in model.features if _is_completion(each)]
        totals += [name for name in shares if _is_nearer(ratios[name], progress)]

    notices = []
    if progress != 1 and totals:
        notices.append(_projected(progress, totals))
    elif are_many and not stated and total_ratios and _usual(total_ratios) < LOW:
        notices.append(_low(total_ratios))
    of_feature = np.array([progress if each.name in totals else 1.0 for each in model.features])
    return Pace(progress, of_feature, notices)


def _share_of_tasks_set(model: Model, readings: Sequence[FeatureValues]) -> float:
    """12/20 has become 5/9 when only 9 of the 20 tasks have been set."""
    shares = [
        now.out_of / learned.out_of
        for (now, _, _), learned in zip(readings, model.features, strict=True)
        if now.out_of and learned.out_of and _is_completion(learned)
    ]
    return min([1.0, *shares])


def _found_progress(ratios: dict[str, float], tasks_set: float, are_many: bool, file: str) -> float:
    if not ratios:
        return 1.0
    ratio = _usual(ratios)
    # If the totals are nearer a whole term's, this course simply has fewer tasks.
    is_confirmed = tasks_set < 1 and _is_nearer(ratio, tasks_set)
    if is_confirmed and not (are_many and ratio < LOW_IN_MOST_TOTALS * tasks_set):
        return tasks_set
    limit = LOW_IN_MOST_TOTALS if len(ratios) > 1 else LOW_IN_THE_ONLY_TOTAL
    if are_many and ratio < limit:
        doubt = Message.of(
            "the class has {ratio:.0%} as much as the students that the model learned from. Is "
            "the term only part-way (such as 50%), or over (100%)?",
            ratio=ratio,
        )
        question = f"本班只有建模所用学生的 {ratio:.0%}。学期进行到了多少？已结束请填 100%。"
        column = next(name for name in ratios if ratios[name] < limit)
        raise ambiguous(file, doubt, question, option="progress", column=column)
    return 1.0


def _usual(ratios: dict[str, float]) -> float:
    """Take the median ratio, because one total may be all but complete by half-way."""
    return float(np.median(list(ratios.values())))


def _is_nearer(ratio: float, progress: float) -> bool:
    """Tell whether the ratio is nearer to `progress` than to 1, as a factor."""
    return ratio**2 < progress


def _projected(progress: float, names: list[str]) -> Notice:
    return Notice(
        f"The file covers {progress:.0%} of the period learned, so {', '.join(names)} "
        "are projected to its end, and the intervals may be too narrow. "
        "If that share is wrong, give --progress.",
        f"这份数据的进度约为训练数据的 {progress:.0%}，已按目前的节奏推算{'、'.join(names)}。"
        "学生之后还会变化，实际误差可能比区间更大。",
    )


def _low(ratios: dict[str, float]) -> Notice:
    ratios = {name: ratio for name, ratio in ratios.items() if ratio < LOW}
    most = max(ratios.values())
    return Notice(
        f"In {', '.join(ratios)}, the class has at most {most:.0%} as much as the students "
        "learned from. If the term is not over, give --progress.",
        f"全班的{'、'.join(ratios)}至多只有往届的 {most:.0%}。如果学期还没结束，请指定课程进度。",
    )


def _ratio(values: Floats, learned_mean: float, learned_high: float) -> float:
    seen = values[~np.isnan(values)].clip(max=learned_high)
    return float(seen.mean() / learned_mean) if seen.size and learned_mean > 0 else np.nan


def _is_total(feature: Feature) -> bool:
    is_amount = feature.unit is not Unit.SHARE and not feature.levels and not feature.is_rating
    return is_amount and is_running_total(feature.name)


def _is_completion(feature: Feature) -> bool:
    return feature.unit is Unit.SHARE and is_completion(feature.name)
