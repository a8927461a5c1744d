import numpy as np
import pytest
from scipy.special import expit

from kesheng.teaching.improvement import Complaints, verdict


def days(counts, students=30):
    return [Complaints(count, students) for count in counts]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ([14, 12, 15], [2, 3, 1], "better"),
        ([2, 3, 1], [14, 12, 15], "worse"),
        ([14, 12, 15], [11, 13, 10], "no change"),
        ([10, 9, 11, 30], [8, 9, 7, 8], "no change"),  # one bad day is all that has passed
        ([14, 12, 15], [8, 7, 9], "too few to tell"),  # it may have fallen
        ([30], [0, 0, 0], "too few to tell"),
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


def test_the_worst_of_nine_unchanging_points_seldom_seems_better_at_any_time():
    random, terms, seemed_better = np.random.default_rng(0), 200, 0
    for _term in range(terms):
        odds = -1.4 + random.normal(0, 0.6, (9, 12, 1)) + random.normal(0, 1, (9, 1, 60))
        counts = (random.random(odds.shape) < expit(odds)).sum(axis=2)
        worst = days(counts[counts[:, :3].sum(axis=1).argmax()], 60)
        seemed_better += "better" in (verdict(worst[:3], worst[3:end]) for end in range(4, 13))
    assert seemed_better <= terms / 20
