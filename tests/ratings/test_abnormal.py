import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kesheng.ratings.abnormal import corrected, find_abnormal, find_uniform

HAPPY = [[5, 5, 4, 5], [4, 5, 4, 4], [5, 4, 5, 4]] * 6


def units(rows):
    return (np.array(rows, dtype=float) - 1) / 4


def flagged(rows):
    return np.flatnonzero(find_abnormal(units(rows), np.zeros(len(rows), int)).abnormal).tolist()


@pytest.mark.parametrize("stray", [[1, 1, 1, 1], [2, 1, 2, 1], [1, 5, 1, 5], [1, 1, np.nan, 1]])
def test_a_stray_among_those_who_agree_is_flagged(stray):
    assert flagged([stray, *HAPPY]) == [0]
    assert flagged(6 - np.array([stray, *HAPPY])) == [0]


@pytest.mark.parametrize("mild", [[3, 3, 3, 3], [3, 2, 3, 3], [5, 4, 4, 1]])
def test_a_mild_or_mixed_verdict_is_not(mild):
    assert flagged([mild, *HAPPY]) == []


def test_a_body_of_opinion_is_not():
    assert flagged([[1, 1, 1, 1]] * 6 + HAPPY) == []


def test_a_single_answer_is_never_abnormal():
    assert flagged([[1]] + [[5]] * 20) == []


def test_each_group_is_judged_by_its_own_mean():
    rows = units([*HAPPY, *(6 - np.array(HAPPY))])
    assert not find_abnormal(rows, np.repeat([0, 1], len(HAPPY))).abnormal.any()


@given(arrays(int, (15, 4), elements=st.integers(1, 5)), st.sampled_from([1, 5]))
def test_nothing_is_flagged_in_a_group_near_the_midpoint(rows, extreme):
    assert flagged([*rows, *(6 - rows), [extreme] * 4]) == []


def test_one_answer_throughout_takes_three_answers():
    rows = [[4, 4, 4, 4], [4, 4, np.nan, 4], [4, np.nan, np.nan, 4], [4, 4, 4, 5]]
    assert find_uniform(units(rows)).tolist() == [True, True, False, False]


def test_a_correction_comes_from_the_nearest_rows_of_the_same_group():
    rows = units([[1, 1, 1, 1], *[[4, 4, 3, 4]] * 3, *[[5, 5, 5, 5]] * 9, *[[1, 1, 1, 2]] * 3])
    repaired = corrected(rows, np.repeat([0, 1], [13, 3]), np.arange(16) == 0)
    assert np.array_equal(repaired, [rows[1], *rows[1:]])
