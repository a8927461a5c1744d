"""What survey platforms and registrars' systems write besides plain ratings."""

import numpy as np
import pytest

from kesheng.errors import BadInput
from tests.ratings.sheets import ITEMS, asked, labelled, names, points, read, worded

POINTS = points(24)
UNITS = (POINTS - 1) / 4
CODES = np.arange(24) * 7 % 4 + 1


@pytest.mark.parametrize(
    "heading", ["请按重要性排序(内容)", "Location Latitude", "What year are you in?"]
)
def test_ranks_and_facts_are_not_scored(heading):
    assert names(read([*ITEMS, heading], np.c_[POINTS, CODES])) == ITEMS


def test_a_statement_that_ends_as_a_fact_does_is_an_item():
    header = ["讲课有层次", "能够激发学习动机", "老师让你知道学什么", "Office hours were useful"]
    assert names(read(header, POINTS)) == header


def test_a_code_that_every_row_shares_is_asked_about():
    assert asked(["轮次", *ITEMS], labelled([2], POINTS))[:2] == ("轮次", "items")
    assert names(read(["守时", *ITEMS], labelled([5], POINTS))) == ["守时", *ITEMS]


@pytest.mark.parametrize(
    "scale",
    [
        "很不满意,2,3,4,很满意",
        "1（非常不同意）,2,3,4,5（非常同意）",
        "5 - Strongly disagree,4,3,2,1 - Strongly agree",
        "Not effective at all,Slightly effective,Moderately effective,Very effective,"
        "Extremely effective",
        "很沉闷,比较沉闷,一般,比较活跃,非常活跃",
    ],
)
def test_a_platforms_scale_is_read(scale):
    assert np.array_equal(read(ITEMS, worded(scale, POINTS)).units, UNITS)


def test_an_item_in_unknown_words_is_asked_about_and_not_dropped():
    rows = np.c_[POINTS[:, :3], worded("很不投入,不太投入,一般,比较投入,很投入", POINTS[:, 3])]
    assert asked(ITEMS, rows)[:2] == (ITEMS[3], "answers")


def test_a_registrars_initials_are_understood():
    rows = [
        [2, "甲", 2023000 + student, item, answer]
        for student, row in enumerate(POINTS[:2])
        for item, answer in zip(ITEMS, row, strict=True)
    ]
    assert np.array_equal(read(["XQ", "JSXM", "XH", "ZB", "PF"], rows).units, UNITS[:2])


def test_one_address_is_one_student():
    assert len(read(["Email", *ITEMS], labelled(["a@example.org"], POINTS)).units) == 1


@pytest.mark.parametrize(
    "header", ["评价项目,甲,乙,丙,丁", "内容,学生1,学生2,学生3,学生4", "内容,很好,好,一般,差"]
)
def test_a_row_for_each_question_is_refused(header):
    rows = np.c_[ITEMS, POINTS[:4]]
    with pytest.raises(BadInput, match="a row for each question"):
        read(header.split(","), rows)
    assert len(read(header.split(","), rows, items=("2..5",)).units) == 4


def test_three_degrees_above_the_middle_and_none_below_may_be_five_points_or_seven():
    rows = worded("一般,比较满意,满意,非常满意", np.c_[CODES, CODES, CODES, CODES])
    assert asked(ITEMS, rows)[1] == "points"
    assert read(ITEMS, rows, points=7).units.min() == 0.5
    assert read(ITEMS, rows, points=5).units.min() == 0.25
