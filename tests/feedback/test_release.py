from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from kesheng.feedback.release import draw, is_group

min_groups = st.integers(2, 6)
seeds = st.integers(0, 2**32)
pools = st.dictionaries(st.text(max_size=4), st.booleans(), max_size=30)


@given(pools, min_groups, seeds)
def test_a_draw_is_nothing_or_a_group_and_keeps_exactly_one_group_back(bears, min_group, seed):
    drawn = draw(bears, min_group, Random(seed))

    assert bool(drawn) == (sum(bears.values()) >= 2 * min_group)
    if drawn:
        assert is_group(sum(bears[respondent] for respondent in drawn), min_group)
        assert [bears[left] for left in bears.keys() - drawn] == [True] * min_group


@given(st.lists(st.booleans(), max_size=60), min_groups, seeds)
def test_once_anyone_is_drawn_a_whole_group_is_always_left_for_the_end(arrivals, min_group, seed):
    random, waiting, drawn = Random(seed), {}, []

    for number, bears in enumerate(arrivals):
        waiting[str(number)] = bears
        for respondent in draw(waiting, min_group, random):
            drawn.append(waiting.pop(respondent))

        assert not drawn or is_group(sum(waiting.values()), min_group)


def test_the_latest_respondent_is_as_likely_to_be_drawn_as_any():
    random, waiting = Random(0), dict.fromkeys("abcdef", True)

    draws = Counter(respondent for _ in range(2000) for respondent in draw(waiting, 3, random))

    assert all(900 < draws[respondent] < 1100 for respondent in waiting)
