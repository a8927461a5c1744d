import numpy as np
import pytest

from kesheng.estimators.bands import bands


def drawn(truths, random):
    errors = random.uniform(1, 4, len(truths))
    scores = random.normal(truths, errors)
    return np.array(
        bands(scores, np.column_stack([scores - 1.96 * errors, scores + 1.96 * errors]))
    )


@pytest.mark.parametrize("count", [2, 10, 300])
def test_equally_good_courses_rarely_land_in_different_bands(count):
    random = np.random.default_rng(0)
    assert np.mean([drawn([75] * count, random).max() > 1 for _ in range(300)]) < 0.08


@pytest.mark.parametrize(("better", "worse"), [(1, 1), (20, 20), (300, 1)])
def test_clearly_different_courses_do(better, worse):
    random = np.random.default_rng(0)
    found = [drawn([85] * better + [60] * worse, random) for _ in range(50)]
    assert np.mean([each[:better].max() < each[better:].min() for each in found]) > 0.9


def test_bands_follow_the_scores_and_ties_share_one():
    intervals = [(49, 51), (90, 90), (20, 80), (89, 91), (69, 71)]
    assert bands([50, 90, 50, 90, 70], intervals) == [3, 1, 3, 1, 2]
    assert bands([], []) == []
