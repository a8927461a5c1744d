"""Whether students complain of something less than they did, by more than chance would give.

`benchmarks/follow_up_chance.py` measures how often each verdict is wrong.
"""

from collections.abc import Sequence
from math import sqrt
from typing import Literal, NamedTuple

Verdict = Literal["better", "no change", "worse", "too few to tell"]

MIN_DAYS = 2  # before, and again after
# A hard chapter sways a whole class, and the same students speak each week. So a day, and all the
# days on one side, are never worth more than this many students.
_MOST_IN_A_DAY, _MOST_IN_ALL = 25, 100
# It is above the usual 1.64, since the verdict is read again after each lesson.
_STANDARD_ERRORS = 2.1


class Complaints(NamedTuple):
    complained: int
    students: int  # who gave an opinion of the teaching
    unseen: int = 0  # so many more may have complained, being too few to be shown

    @property
    def share(self) -> float:
        return self.complained / self.students


def verdict(before: Sequence[Complaints], after: Sequence[Complaints]) -> Verdict:
    """Compare the days before a point was raised with those after it.

    A point is raised when it is at its worst, so it is better only if it beats the other days.
    """
    if min(len(before), len(after)) < MIN_DAYS:
        return "too few to tell"
    usual = sorted(before, key=lambda day: (day.share, day.students))[:-1]
    fall, rise = _excess(usual, after), _excess(after, before)
    if max(fall, rise) > _STANDARD_ERRORS:
        return "better" if fall > rise else "worse"
    could_have_shown = (
        _excess(usual, [day._replace(complained=0) for day in after]) > _STANDARD_ERRORS
    )
    return "no change" if could_have_shown and max(fall, rise) < 1 else "too few to tell"


def _excess(these: Sequence[Complaints], those: Sequence[Complaints]) -> float:
    """Return the least by which these days exceed those, in standard errors.

    The error grows if days differ by more than their sizes explain.
    """
    those = [Complaints(min(it.students, it.complained + it.unseen), it.students) for it in those]
    overall = _mean([*these, *those])
    variance = overall * (1 - overall)
    scatter = 0.0
    for days in (these, those):
        mean = _mean(days)
        scatter += sum(_weight(day) * (day.share - mean) ** 2 for day in days)
    variance = max(variance, scatter / (len(these) + len(those) - 2))
    doubt = sum(1 / sum(map(_weight, days)) + 1 / _MOST_IN_ALL for days in (these, those))
    return (_mean(these) - _mean(those)) / sqrt(variance * doubt) if variance else 0


def _mean(days: Sequence[Complaints]) -> float:
    return sum(_weight(day) * day.share for day in days) / sum(map(_weight, days))


def _weight(day: Complaints) -> float:
    return 1 / (1 / day.students + 1 / _MOST_IN_A_DAY)
