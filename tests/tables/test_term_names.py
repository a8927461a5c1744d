from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.tables.terms import in_time_order, term_name


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-2025-2", "2024-2025学年第二学期", "2024—2025学年下学期", "24/25(2)", "202420252"),
        *("2025春", "2025年春季学期", "Spring 2025", "2024-2025学年春季学期", "2024-25 Spring"),
    ],
)
def test_a_term_has_one_name(cell):
    assert term_name(cell) == "2024-2025-2"


@pytest.mark.parametrize(
    "cells",
    [
        ["Fall 2023", "Spring 2024", "Summer 2024", "Fall 2024"],
        ["第一学期", "第二学期", "第三学期", "第十学期", "第十一学期"],
        ["9", "10"],
        ["2024上", "2024下", "2025上"],
        ["大一上", "大一下", "大二上", "大三上"],
        ["秋季", "春季"],
    ],
)
def test_terms_sort_by_time(cells):
    keys = [in_time_order(term_name(cell)) for cell in cells]
    assert all(earlier < later for earlier, later in pairwise(keys))


@given(st.text("0123456789-/学年第一二十秋春上下 ", max_size=14))
def test_a_name_is_its_own_name(cell):
    assert term_name(term_name(cell)) == term_name(cell)
