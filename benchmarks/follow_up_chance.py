"""How often a follow-up's verdict says that a point changed, in simulated classes.

python benchmarks/follow_up_chance.py [TERMS]

Each student has their own readiness to speak and to complain, all term. Each week sways the whole
class, and half of that lasts into the next week. The office raises the worst of 9 aspects.
"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.special import expit, logit

from kesheng.estimators.arrays import Floats
from kesheng.teaching.improvement import Complaints, verdict

WEEKS, ASPECTS = 16, 9
CLASS_SIZES = (15, 40, 150)  # about half of whom speak
WEEKLY_SWAYS = (0.0, 0.25, 0.5)  # standard deviations, in log-odds
LEAST_SHOWN = {"aspect": 1, "fault": 3}  # complaints in a lesson
RANDOM = np.random.default_rng(0)

Choice = Callable[[Floats], tuple[int, int]]  # from shares by week and aspect: weeks before, aspect


def worst_in_week(week: int) -> Choice:
    return lambda shares: (week, int(shares[week - 1].argmax()))


def worst_so_far(week: int) -> Choice:
    return lambda shares: (week, int(shares[:week].mean(axis=0).argmax()))


def at_its_peak(shares: Floats) -> tuple[int, int]:
    """No office can foresee the worst week of the first ten, so this is harsher than life."""
    week, aspect = divmod(int(shares[1:10].argmax()), ASPECTS)
    return week + 2, aspect


CHOICES = {
    "worst in week 2": worst_in_week(2),
    "worst in week 6": worst_in_week(6),
    "worst over 3 weeks": worst_so_far(3),
    "worst over 8 weeks": worst_so_far(8),
    "at its peak": at_its_peak,
}


def term(size: int, sway: float, usual_shares: Floats) -> tuple[Floats, Floats]:
    """Return the complaints by week and aspect, and the speakers by week."""
    speaks = RANDOM.random((WEEKS, size)) < RANDOM.beta(1, 1, size)
    speaks[:, :3] = True  # a lesson with fewer has no figures
    weekly = RANDOM.normal(0, sway, (WEEKS, ASPECTS))
    for week in range(1, WEEKS):
        weekly[week] = 0.5 * weekly[week - 1] + np.sqrt(0.75) * weekly[week]
    odds = (logit(usual_shares)[:, None] + weekly)[:, None] + RANDOM.normal(0, 1, (size, ASPECTS))
    complains = (RANDOM.random(odds.shape) < expit(odds)) & speaks[..., None]
    return complains.sum(axis=1), speaks.sum(axis=1)


def days_of(counts: Floats, speakers: Floats, least_shown: int = 1) -> list[Complaints]:
    unseen = np.where(counts, 0, least_shown - 1)
    return list(map(Complaints, counts.tolist(), speakers.tolist(), unseen.tolist()))


def by_chance(size: int, sway: float, least_shown: int, terms: int) -> dict[str, Floats]:
    """Return how often it says better at the end, better at any time, and worse at any time."""
    said = {name: np.zeros(3) for name in CHOICES}
    for _term in range(terms):
        counts, speakers = term(size, sway, np.full(WEEKS, 0.2))
        counts[counts < least_shown] = 0
        for name, choose in CHOICES.items():
            raised, aspect = choose(counts / speakers[:, None])
            days = days_of(counts[:, aspect], speakers, least_shown)
            seen = [verdict(days[:raised], days[raised:end]) for end in range(raised, WEEKS + 1)]
            said[name] += seen[-1] == "better", "better" in seen, "worse" in seen
    return {name: times / terms for name, times in said.items()}


def noticed(size: int, weeks: int, later_share: float, terms: int) -> float:
    """Return how often a real fall from about 40% is called better, with `weeks` on each side."""
    usual_shares = np.where(np.arange(WEEKS) < weeks, 0.4, later_share)
    found = 0
    for _term in range(terms):
        counts, speakers = term(size, 0.25, usual_shares)
        days = days_of(counts[:, 0], speakers)
        found += verdict(days[:weeks], days[weeks : 2 * weeks]) == "better"
    return found / terms


def main(terms: int) -> None:
    print("With no real change: better at the end / better at any time / worse at any time")
    print("point", "class", "sway", *CHOICES, sep=" | ")
    for point, size, sway in product(LEAST_SHOWN, CLASS_SIZES, WEEKLY_SWAYS):
        rates = by_chance(size, sway, LEAST_SHOWN[point], terms).values()
        cells = (" / ".join(f"{it:.1%}" for it in each) for each in rates)
        print(point, size, sway, *cells, sep=" | ")
    print("A real fall from 40%, called better with 2, 4 and 8 weeks on each side")
    for size, later_share in product(CLASS_SIZES, (0.2, 0.05)):
        found = (f"{noticed(size, weeks, later_share, terms):.0%}" for weeks in (2, 4, 8))
        print(size, f"to {later_share:.0%}", *found, sep=" | ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
