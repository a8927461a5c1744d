"""Whether students complain of something less than they did, by more than chance would give.

A teacher's promises and the office's follow-ups share this rule. `benchmarks/follow_up_chance.py`
measures how often it is wrong, and gives it thousands of courses at once along a leading axis.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kesheng.estimators.arrays import Floats

Verdict = Literal["better", "no change", "worse", "too few to tell"]

MIN_DAYS = 2  # since the point was raised
_ONE_IN_TWENTY = 1.64  # standard errors, for what is judged once
_MOST_IN_A_DAY = 25  # students, in weighing the days: a hard chapter sways a whole class

# The simulation chose the rest together, so run it after changing any.
# A point is raised on its worst day, and the verdict is read again after each lesson.
_STANDARD_ERRORS = 2.85
# The worst of several like points seems worse by so many standard errors, unless it leads clearly.
_LUCK, _CLEAR_LEAD = 1.5, 4
_USUAL_SWAY, _USUAL_SWAY_DAYS = 0.2, 0.3  # a first guess, and how many days' evidence it is worth
_OWN_SWAY_WEIGHT = 3  # against each other point's
_HIDDEN_SWAY = 1.5  # neighbouring days are alike, and so show less than there is
_LASTING_SWAY = 0.3  # the share that more days do not average out


class Complaints(NamedTuple):
    complained: int
    students: int  # who gave an opinion of the teaching
    unseen: int = 0  # so many more may have complained, being too few to be shown
    others: tuple[int, ...] = (0,)  # who complained of something else, in each aspect

    @property
    def share(self) -> float:
        return self.complained / self.students


class Days(NamedTuple):
    """Each field of `Complaints` is an array here, with an axis for the day."""

    complained: Floats
    students: Floats
    unseen: Floats
    others: Floats

    @classmethod
    def of(cls, days: Sequence[Complaints]) -> Self:
        return cls(*(np.array(field, float) for field in zip(*days, strict=True)))

    @property
    def worths(self) -> Floats:
        return 1 / (1 / self.students + 1 / _MOST_IN_A_DAY)

    @property
    def weights(self) -> Floats:
        return np.asarray(self.worths / self.worths.sum(axis=-1, keepdims=True))

    def share(self, counts: Floats) -> Floats:
        return np.asarray(np.sum(self.weights * counts / self.students, axis=-1))

    def variance(self, spread: Floats, sway: Floats) -> Floats:
        """Return that of a share over these days, where one student's is `spread`."""
        of_speakers = np.sum(self.weights**2 / self.students, axis=-1)
        of_days = _LASTING_SWAY + (1 - _LASTING_SWAY) * np.sum(self.weights**2, axis=-1)
        return np.asarray(spread * of_speakers + spread**2 * sway * of_days)


def verdict(
    before: Sequence[Complaints], after: Sequence[Complaints], yes: int = 0, no: int = 0
) -> Verdict:
    """Compare the days before a point was raised with those after it.

    `yes` and `no` count the class's answers to whether it is better, if it was asked.
    """
    if not (before and after):
        return "no change" if _is_denied(yes, no) else "too few to tell"
    return cast(Verdict, verdicts(Days.of(before), Days.of(after), yes, no).item())


def verdicts(before: Days, after: Days, yes: ArrayLike, no: ArrayLike) -> NDArray[np.str_]:
    """Where a count is hidden, a verdict must hold whatever it was."""
    was, now = (days.share(days.complained) for days in (before, after))
    was_at_most, now_at_most = (it.share(it.complained + it.unseen) for it in (before, after))
    worths = [days.worths.sum(axis=-1) for days in (before, after)]
    overall = np.average([was, now_at_most], axis=0, weights=worths).clip(0.01, 0.99)
    spread, sway = overall * (1 - overall), _sway(before, after)
    was_error, now_error = (np.sqrt(days.variance(spread, sway)) for days in (before, after))
    error = np.hypot(was_error, now_error)
    fall = (was - _luck(before, was_error) - now_at_most) / error
    rise = (now - was_at_most) / error
    has_not_halved = now - was_at_most / 2 > _ONE_IN_TWENTY * np.hypot(was_error / 2, now_error)
    has_days = after.students.shape[-1] >= MIN_DAYS
    said: dict[Verdict, NDArray[np.bool_]] = {
        "better": has_days & (fall > _STANDARD_ERRORS),
        "worse": has_days & (rise > _STANDARD_ERRORS),
        "no change": (has_days & has_not_halved & (fall < _ONE_IN_TWENTY)) | _is_denied(yes, no),
    }
    return np.select(list(said.values()), list(map(np.asarray, said)), "too few to tell")


def _is_denied(yes: ArrayLike, no: ArrayLike) -> NDArray[np.bool_]:
    """Only a no is evidence. A polite class says yes, and so does any class after a bad day."""
    return np.greater(np.subtract(no, yes), _ONE_IN_TWENTY * np.sqrt(np.add(yes, no)))


def _luck(before: Days, error: Floats) -> Floats:
    """Return how much of the earlier share may be due to choosing the worst of several points."""
    others = np.moveaxis(before.others, -1, 0)
    lead = before.share(before.complained) - before.share(others).max(axis=0)
    return np.asarray(_LUCK * np.clip(error - lead / _CLEAR_LEAD, 0, error))


def _sway(*sides: Days) -> Floats:
    """Estimate the variance, in log-odds, by which lessons differ beyond who happened to speak.

    One point has too few days to show it, so the course's other points are asked too.
    """
    total, weight = _USUAL_SWAY * _USUAL_SWAY_DAYS, _USUAL_SWAY_DAYS
    for days in sides:
        own, count = days.complained + days.unseen / 2, days.students.shape[-1]
        counts = np.stack([own, *np.moveaxis(days.others, -1, 0)])
        speakers = days.students.sum(axis=-1, keepdims=True)
        usual = (counts.sum(axis=-1, keepdims=True) + 0.5) / (speakers + 1)
        spread = usual * (1 - usual)
        noise, freedom = 1 / (days.students * spread), (count - 1) / count
        scatter = ((counts / days.students - usual) / spread) ** 2
        telling = (_USUAL_SWAY / (_USUAL_SWAY + noise)) ** 2 * bool(freedom)
        telling[0] *= _OWN_SWAY_WEIGHT
        total += np.sum(telling * (scatter - freedom * noise), axis=(0, -1))
        weight += np.sum(telling * freedom, axis=(0, -1))
    return np.asarray(_HIDDEN_SWAY * total / weight).clip(0)
