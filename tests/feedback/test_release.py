from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from kesheng.feedback.release import choose_release

min_groups = st.integers(2, 6)
seeds = st.integers(0, 2**32)
waiting = st.dictionaries(st.text(max_size=4), st.booleans(), max_size=30)


@given(waiting, min_groups, st.booleans(), seeds)
def test_a_release_is_nothing_or_a_whole_group_of_opinions(has_opinion, min_group, final, seed):
    chosen = choose_release(has_opinion, min_group=min_group, final=final, random=Random(seed))

    assert chosen <= has_opinion.keys()
    assert not chosen or sum(has_opinion[respondent] for respondent in chosen) >= min_group


@given(waiting, min_groups, seeds)
def test_an_open_lesson_keeps_exactly_one_group_of_opinions_back(has_opinion, min_group, seed):
    chosen = choose_release(has_opinion, min_group=min_group, final=False, random=Random(seed))

    assert bool(chosen) == (sum(has_opinion.values()) >= 2 * min_group)
    if chosen:
        assert [has_opinion[left] for left in has_opinion.keys() - chosen] == [True] * min_group


@given(st.lists(st.booleans(), max_size=60), min_groups, seeds)
def test_over_a_lesson_everyone_counts_once_or_nobody_does(arrivals, min_group, seed):
    random, still_waiting, released = Random(seed), {}, []

    def release(final):
        for respondent in choose_release(
            still_waiting, min_group=min_group, final=final, random=random
        ):
            del still_waiting[respondent]
            released.append(int(respondent))

    for number, has_opinion in enumerate(arrivals):
        still_waiting[str(number)] = has_opinion
        release(final=False)
    release(final=True)

    assert sorted(released) == (list(range(len(arrivals))) if sum(arrivals) >= min_group else [])


def test_the_latest_respondent_is_as_likely_to_be_drawn_as_any():
    random, has_opinion = Random(0), dict.fromkeys("abcdef", True)

    draws = Counter(
        respondent
        for _ in range(2000)
        for respondent in choose_release(has_opinion, min_group=3, final=False, random=random)
    )

    assert all(900 < draws[respondent] < 1100 for respondent in has_opinion)
