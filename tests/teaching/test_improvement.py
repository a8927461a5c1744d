import runpy
from pathlib import Path

import numpy as np
import pytest

from kesheng.teaching.improvement import Complaints, verdict


def days(counts, students=30):
    return [Complaints(count, students) for count in counts]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ([14, 12, 15], [2, 3, 1], "better"),
        ([2, 3, 1], [14, 12, 15], "worse"),
        ([14, 12, 15], [11, 13, 10], "no change"),
        ([10, 9, 11, 30], [8, 9, 7, 8], "too few to tell"),  # one bad day may be all that passed
        ([14, 12, 15], [8, 7, 9], "too few to tell"),  # it may have fallen
        ([18], [1, 2], "better"),
        ([], [0, 0, 0], "too few to tell"),
        ([30, 30, 30], [0], "too few to tell"),
        ([2, 1, 2], [1, 1, 1], "too few to tell"),  # not even silence would have shown
        ([0, 0], [0, 0], "too few to tell"),
    ],
)
def test_a_verdict_says_no_more_than_the_days_show(before, after, said):
    assert verdict(days(before), days(after)) == said


def test_a_fault_that_only_drops_out_of_sight_is_not_better():
    before = days([3, 4, 3, 4], 7)

    assert verdict(before, days([0] * 4, 7)) == "better"
    assert verdict(before, [Complaints(0, 7, unseen=2)] * 4) == "too few to tell"


def test_one_of_several_points_that_were_as_bad_must_fall_further():
    def said(others):
        return verdict([Complaints(14, 30, 0, (others,))], [Complaints(4, 30, 0, (others,))] * 3)

    assert (said(2), said(13)) == ("better", "too few to tell")


def test_a_small_fall_shows_only_where_the_other_points_hold_steady():
    def said(*others):
        before, after = (
            [Complaints(it, 100, 0, (each,) * 8) for each in others] for it in (45, 28)
        )
        return verdict(before, after)

    assert (said(15, 15, 15), said(3, 35, 7)) == ("better", "too few to tell")


def test_a_class_can_deny_that_it_is_better_but_cannot_confirm_it():
    unclear = days([14, 12, 15]), days([8, 7, 9])

    assert verdict(*unclear, yes=30) == verdict([], [], yes=30) == "too few to tell"
    assert verdict(*unclear, yes=5, no=20) == verdict([], [], yes=5, no=20) == "no change"
    assert verdict([], [], yes=1, no=2) == "too few to tell"


@pytest.mark.parametrize("size", [15, 200])
def test_chance_seldom_seems_better_in_the_simulation_and_a_real_fall_does(size):
    sim = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "follow_up_chance.py"))
    random, terms = np.random.default_rng(2), 300
    same = sim["simulate"](size, 0.35, sim["usual_shares"]("alike", terms, random), False, random)
    fallen = sim["changed"](size, 4, 0.05, terms, random)

    def better(made, choice):
        return sim["by_chance"](made, sim["CHOICES"][choice], False, random)[0]

    assert max(better(same, it) for it in ("worst in lesson 1", "worst over 3")) <= 1 / 20
    assert better(fallen, "worst over 3") > 0.4
