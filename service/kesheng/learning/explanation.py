"""What drives a prediction, and what a student could sensibly do about it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.estimators.arrays import Floats
from kesheng.learning.base import rank_correlation
from kesheng.learning.features import Feature
from kesheng.learning.fitting import Cohort
from kesheng.learning.headings import sensible_direction
from kesheng.learning.model import Model, Profile
from kesheng.learning.predictor import Predictor

MAX_DRIVERS = MAX_ADVICE = 3
MIN_GAP = 0.3  # to the goal, in standard deviations
MIN_STUDENTS_FOR_GOAL = 5


class Driver(NamedTuple):
    feature: str
    value: str
    effect: float  # against a typical student: in marks, or in the chance of a good outcome


class Advice(NamedTuple):
    feature: str
    value: str
    goal: str
    direction: int


def effects(predictor: Predictor, behaviour: Floats) -> Floats:
    """Return how much better each student stands than with one feature at its typical value."""
    return -_gains(predictor, behaviour, [each.typical for each in predictor.encodings])


def find_profiles(predictor: Predictor, cohort: Cohort) -> list[Profile]:
    good = ~cohort.outcome.is_bad(cohort.results)
    merit = good.astype(float) if cohort.outcome.kind == "category" else cohort.results
    did_well = good & (merit >= np.median(merit))
    influences = np.abs(effects(predictor, cohort.behaviour)).mean(axis=0)
    found = []
    for feature, values, influence in zip(
        cohort.features, cohort.behaviour.T, influences, strict=True
    ):
        seen = ~np.isnan(values)
        correlation = 0.0 if feature.levels else rank_correlation(values, merit)
        is_clear = abs(correlation) * np.sqrt(seen.sum()) >= 2
        has_goal = (seen & did_well).sum() >= MIN_STUDENTS_FOR_GOAL and not feature.levels
        found.append(
            Profile(
                direction=int(np.sign(correlation)) if is_clear else 0,
                goal=float(f"{np.median(values[seen & did_well]):.3g}") if has_goal else None,
                influence=influence,
            )
        )
    return found


def find_drivers(model: Model, behaviour: Floats, pace: Floats) -> list[list[Driver]]:
    """List each student's strongest effects. `pace` scales `behaviour` back to the file's own."""
    predictor, features = model.predictor, model.features
    found = effects(predictor, behaviour).round(predictor.outcome.digits if predictor.spread else 3)
    # An effect that runs against the earlier students' record only offsets a correlated feature.
    offsets = behaviour - [each.typical for each in predictor.encodings]
    found[found * offsets * [profile.direction for profile in model.profiles] < 0] = 0
    return [
        [
            Driver(features[at].name, features[at].text(own[at] * pace[at]), float(effect[at]))
            for at in np.argsort(-np.abs(effect), kind="stable")[:MAX_DRIVERS]
            if effect[at]
        ]
        for own, effect in zip(behaviour, found, strict=True)
    ]


def find_advice(model: Model, behaviour: Floats, pace: Floats) -> list[list[Advice]]:
    """List each student's changes on which common sense, the record and the model all agree.

    Among correlated features a model may give one the wrong sign, and weak students may rewatch
    more video. Neither must become "watch less video".
    """
    predictor, features = model.predictor, model.features
    directions = np.array([sensible_direction(each.name) for each in features])
    directions *= directions == [profile.direction for profile in model.profiles]
    goals = np.array([profile.goal for profile in model.profiles], dtype=float)
    gaps = directions * (goals - behaviour) / [each.deviation for each in predictor.encodings]
    gains = np.where(gaps >= MIN_GAP, _gains(predictor, behaviour, goals.tolist()), 0)

    def of(own: Floats, at: int) -> Advice:
        feature = features[at]
        now, goal = feature.text(own[at] * pace[at]), goal_text(feature, goals[at] * pace[at])
        return Advice(feature.name, now, goal, int(directions[at]))

    return [
        [of(own, at) for at in np.argsort(-gain, kind="stable")[:MAX_ADVICE] if gain[at] > 0]
        for own, gain in zip(behaviour, gains, strict=True)
    ]


def goal_text(feature: Feature, goal: float) -> str:
    """Write a goal to two digits, since it is only a guide."""
    return feature.text(float(f"{goal:.2g}"))


def _gains(predictor: Predictor, behaviour: Floats, values: Sequence[float]) -> Floats:
    """Return the change in each student's standing if one feature at a time took its value."""
    now = predictor.standing(behaviour)
    gains, changed = np.empty_like(behaviour), behaviour.copy()
    for at, value in enumerate(values):
        changed[:, at] = value
        gains[:, at] = predictor.standing(changed) - now
        changed[:, at] = behaviour[:, at]
    return gains
