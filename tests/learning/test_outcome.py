import numpy as np
import pytest

from kesheng.errors import Ambiguous, BadInput
from kesheng.learning import TrainOptions
from kesheng.learning.outcome_column import read_outcome
from tests.learning.helpers import table_of


def read(heading, cells, **options):
    table = table_of({heading: cells.split() * 15})
    return read_outcome(table, heading, TrainOptions(heading, **options))


@pytest.mark.parametrize(
    ("heading", "cells", "kind", "bad"),
    [
        ("等级", "优秀 良好 中等 及格 不及格", "grade", {"不及格"}),
        ("等级", "A B+ B C F", "grade", {"F"}),
        ("结果", "合格 不合格", "category", {"不合格"}),
        ("结果", "通过 未通过 缺考", "category", {"未通过", "缺考"}),
        ("result", "Pass Distinction Fail Withdrawn", "category", {"Fail", "Withdrawn"}),
        ("Class", "L M H", "category", {"L"}),
        ("风险", "低 中 高", "category", {"高"}),
        ("结果", "低风险 高风险", "category", {"高风险"}),
        ("是否及格", "是 否", "category", {"否"}),
        ("是否不及格", "是 否", "category", {"是"}),
        ("passed", "1 0 1.0", "category", {"0"}),
        ("at_risk", "TRUE FALSE", "category", {"TRUE"}),
        *(
            (heading, "1 0", "category", {"1"})
            for heading in (
                "not_completed",
                "incomplete",
                "unsuccessful",
                "NonCompletion",
                "未能通过",
            )
        ),
        ("student_passed", "1 0", "category", {"0"}),
        ("run_completed", "1 0", "category", {"0"}),
        ("status", "Complete Incomplete", "category", {"Incomplete"}),
        ("status", "graduated not_graduated", "category", {"not_graduated"}),
    ],
)
def test_the_bad_outcome_is_found_from_the_words(heading, cells, kind, bad):
    outcome = read(heading, cells).outcome
    assert (outcome.kind, {each.name for each in outcome.levels if each.is_bad}) == (kind, bad)


@pytest.mark.parametrize("cells", ["0 1", "甲 乙 丙", "A B C"])
def test_an_unclear_bad_outcome_names_the_column_and_the_option(cells):
    with pytest.raises(Ambiguous, match="--bad") as raised:
        read("y", cells)
    error = raised.value
    assert (error.column, error.option) == ("y", "bad")
    assert str(error).startswith("class.csv")
    assert set(error.choices) == set(cells.split())
    chosen = read("y", cells, bad=[cells[-1]]).outcome
    assert [each.name for each in chosen.levels if each.is_bad] == [cells[-1]]


def test_a_missed_exam_is_no_mark_at_all():
    found = read("成绩", "85分 缺考 0 缓考 70").values[:5]
    np.testing.assert_equal(found, [85, np.nan, 0, np.nan, 70])


def test_another_word_among_marks_is_refused_with_its_row():
    with pytest.raises(BadInput, match=r"row 4.*不及格"):
        read("成绩", "85 70 不及格 66")


@pytest.mark.parametrize(
    ("cells", "options", "pass_mark", "is_guessed"),
    [
        ("45 70 92", {}, 60, False),
        ("45% 70% 92%", {}, 60, False),
        ("0.45 0.7 0.92", {}, 0.6, False),
        ("45 70 92", {"pass_mark": 50}, 50, False),
        ("80 110 140", {}, 80, True),
    ],
)
def test_the_pass_mark_follows_the_scale(cells, options, pass_mark, is_guessed):
    observed = read("成绩", cells, **options)
    assert (observed.outcome.pass_mark, bool(observed.notices)) == (pass_mark, is_guessed)


def test_too_few_bad_outcomes_are_refused():
    table = table_of({"结果": ["合格"] * 50 + ["不合格"] * 3})
    with pytest.raises(BadInput, match="too little data"):
        read_outcome(table, "结果", TrainOptions())
