"""A half-way export beside a model of whole terms.

Half-way, everyone has half the visits and minutes, and read as they stand the whole class would
look to be failing. So running totals are projected to the length of the period that was learned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.errors import Ambiguous
from kesheng.learning import headings
from kesheng.learning.base import Flags, Floats
from kesheng.learning.features import Feature, Reading
from kesheng.learning.model import Model
from kesheng.tables.quantities import Unit

MIN_STUDENTS_TO_DOUBT = 20
DOUBTFUL_RATIO = 0.65


class Pace(NamedTuple):
    progress: float  # the share of the learned period that the file covers
    of_feature: Floats  # what each feature is divided by


def pace_of(model: Model, readings: Sequence[Reading], stated: float | None, file: str) -> Pace:
    is_total = np.array([_is_total(feature) for feature in model.features])
    ratios = np.array(
        [
            _ratio(reading.values, encoding.mean, encoding.high)
            for reading, encoding in zip(readings, model.predictor.encodings, strict=True)
        ]
    )
    # 12/20 has become 5/9 when only 9 of the tasks have been set.
    tasks_set = np.array(
        [
            (reading.feature.out_of or np.nan) / (feature.out_of or np.nan)
            if headings.is_completion(feature.name)
            else np.nan
            for reading, feature in zip(readings, model.features, strict=True)
        ]
    )
    progress = stated or _found_progress(readings, ratios, is_total, tasks_set, file)
    # Where all the tasks were set on the first day, the share completed is a running total too.
    lags = np.array([_is_completion(each) for each in model.features]) & (ratios**2 < progress)
    lags &= progress < 1 and not (tasks_set < 1).any()
    return Pace(progress, np.where(is_total | lags, progress, 1.0))


def _found_progress(
    readings: Sequence[Reading], ratios: Floats, is_total: Flags, tasks_set: Floats, file: str
) -> float:
    totals = np.flatnonzero(is_total & ~np.isnan(ratios))
    if not totals.size:
        return 1.0
    ratio = float(np.median(ratios[totals]))
    if (tasks_set < 1).any():
        share = max(float(np.nanmin(tasks_set)), 0.05)
        # If the totals are nearer a whole term's, this course simply has fewer tasks.
        if ratio**2 < share and (ratio > DOUBTFUL_RATIO * share or not _are_many(readings)):
            return share
    if _are_many(readings) and (ratios[totals] < DOUBTFUL_RATIO).all():
        raise Ambiguous(
            file,
            f"the class has {ratio:.0%} as much as the students that the model learned from. "
            "Is the term only part-way (such as 50%), or over (100%)?",
            option="progress",
            column=readings[totals[0]].feature.name,
        )
    return 1.0


def _are_many(readings: Sequence[Reading]) -> bool:
    return len(readings[0].values) >= MIN_STUDENTS_TO_DOUBT


def _ratio(values: Floats, learned_mean: float, learned_high: float) -> float:
    seen = values[~np.isnan(values)].clip(max=learned_high)
    return float(seen.mean() / learned_mean) if seen.size and learned_mean > 0 else np.nan


def _is_total(feature: Feature) -> bool:
    is_amount = feature.unit is not Unit.SHARE and not feature.levels and not feature.is_rating
    return is_amount and headings.is_running_total(feature.name)


def _is_completion(feature: Feature) -> bool:
    return feature.unit is Unit.SHARE and headings.is_completion(feature.name)
