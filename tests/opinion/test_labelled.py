from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.labelled import Labelled, assign_folds, distinct

rows = st.lists(
    st.builds(
        Labelled,
        st.text("好差课課！", max_size=3),
        st.sampled_from(["positive", "negative", "1", "5"]),
        st.sampled_from("abcdefg"),
    ),
    max_size=40,
)


def test_copies_become_one_row_with_their_usual_label():
    copies = [Labelled("好课", "5"), Labelled("好 課！", "1"), Labelled("好课。", "4")]
    disputed = [Labelled("还行", "positive"), Labelled("还行", "neutral")]
    assert [row.label for row in distinct(copies + disputed)] == ["4"]


@given(rows)
def test_order_and_repetition_change_nothing(rows):
    assert distinct(rows) == distinct(rows[::-1] * 2)


@given(st.lists(st.integers(1, 4), min_size=5, max_size=12))
def test_a_course_is_in_one_fold(sizes):
    rows = [Labelled(f"{n}", "5", f"{c}") for c, size in enumerate(sizes) for n in range(size)]
    placed = {(row.course, fold) for row, fold in zip(rows, assign_folds(rows), strict=True)}
    assert len(placed) == len({row.course for row in rows})
