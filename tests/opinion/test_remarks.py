from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.remarks import _best_path


@pytest.mark.parametrize(
    ("text", "remarks"),
    [
        (
            "老师讲得很好，很清楚，但是作业太多了",
            [("praise", "老师讲得很好，很清楚"), ("complaint", "作业太多了")],
        ),
        ("嗯，那个作业，太多了", [("complaint", "作业，太多了")]),
        (
            "希望多点互动。考试在哪个教室？",
            [("suggestion", "希望多点互动"), ("question", "考试在哪个教室？")],
        ),
        ("語速慢一點", [("suggestion", "語速慢一點")]),
        ("语速快了一点", [("complaint", "语速快了一点")]),
        ("希望老师继续保持", [("praise", "希望老师继续保持")]),
        ("作业怎么这么多", [("complaint", "作业怎么这么多")]),
        ("本来以为很水，结果特别精彩", [("praise", "本来以为很水，结果特别精彩")]),
        ("今天讲了几道题", []),
        ("晚饭吃什么", []),
    ],
)
def test_a_comment_is_cut_into_quotable_points(text, remarks):
    found = bundled_reader().read(text).remarks
    assert [(each.kind, text[each.start : each.end]) for each in found] == remarks


def test_each_point_has_its_own_aspects():
    found = bundled_reader().read("语速太快，作业太多").remarks
    assert [each.aspects for each in found] == [("pace",), ("workload",)]


@pytest.mark.parametrize("opening", ["请问老师", "老师我想问一下", "想问个问题"])
def test_announcing_a_question_is_not_a_second_question(opening):
    text = f"{opening}，实验报告交到哪里？"

    (remark,) = bundled_reader().read(text).remarks

    assert remark.kind == "question"
    assert "交到哪里" in text[remark.start : remark.end]


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_the_cutting_is_the_best_of_all(seed, length):
    dice = np.random.default_rng(seed)
    scores, costs = dice.normal(size=(length, 3)), dice.uniform(0, 2, length)

    def worth(path):
        changes = sum(costs[at] for at in range(1, length) if path[at] != path[at - 1])
        return scores[range(length), path].sum() - changes

    best = max(map(worth, product(range(3), repeat=length)))
    assert worth(_best_path(scores, costs)) == pytest.approx(best)
