import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng import reports
from kesheng.errors import KeshengError
from kesheng.ratings import (
    EXAMPLE,
    Analysis,
    Options,
    analyze,
    office_report,
    own_report,
    own_results,
)
from kesheng.ratings.make_example import HEADER, example_rows
from kesheng.ratings.standings import intervals
from kesheng.tables import read_table
from kesheng.tables.writing import csv_bytes
from tests.ratings.sheets import ITEMS, analysed, labelled, points

LONE_UNHAPPY = [[5, 5, 5, 5]] * 5 + [[5, 4, 5, 4]] * 4 + [[1, 1, 1, 1]]


@pytest.fixture(scope="module")
def example():
    return analyze(read_table(EXAMPLE))


def test_the_example_is_what_its_script_writes():
    assert EXAMPLE.read_bytes().splitlines() == csv_bytes([HEADER, *example_rows()]).splitlines()


def test_the_example_shows_what_was_planted_in_it(example):
    assert example.weakest == "课外辅导"
    assert [each.name for each in example.clusters] == ["评价较高", "评价居中", "评价较低"]
    assert example.clusters[0].trend == "rising"
    assert list(example.score_by_term) == ["2024-2025-2", "2025-2026-1", "2025-2026-2"]
    lowest = {each.teacher for each in example.teachers.results if each.cluster == "评价较低"}
    assert lowest == {"教师丙", "教师辛"}


def test_the_grade_is_learned_with_the_items_that_carry_it(example):
    grading = example.grading
    assert list(grading.weights) == ["教学方法", "教学内容", "教学态度", "课外辅导"]
    assert grading.accuracy > 0.8 > 0.5 > grading.commonest_accuracy
    assert len(grading.filled_in) == example.responses - sum(grading.given.values()) > 0
    assert len(grading.grades) == example.responses


def test_an_analysis_survives_json_and_holds_no_address(example):
    text = example.model_dump_json()
    assert Analysis.model_validate(json.loads(text)) == example
    assert "192.0.2" not in text


def test_a_lone_unhappy_student_is_flagged_and_still_counts():
    analysis = analysed(ITEMS, [[""] * 4, *LONE_UNHAPPY])
    assert (analysis.responses, analysis.abnormal, analysis.flags[0].line) == (10, [10], 12)
    assert analysis.uniform == [1, 2, 3, 4, 5, 10]
    (group,) = analysis.groups
    assert (group.count, group.score, group.cleaned_score) == (10, 85.0, 94.4)
    assert sum(each.size for each in analysis.clusters) == 9


def test_a_corrected_response_is_clustered_and_leaves_the_score_alone():
    analysis = analysed(ITEMS, LONE_UNHAPPY, abnormal="correct")
    assert analysis.flags[0].corrected == [5, 4, 5, 4]
    assert [(each.size, each.mode) for each in analysis.clusters] == [
        (5, [5, 5, 5, 5]),
        (5, [5, 4, 5, 4]),
    ]
    assert analysis.groups[0].score == 85.0


@pytest.mark.parametrize("distance", ["cooccurrence", "matching"])
def test_k_can_be_chosen_and_clusters_come_best_first(distance):
    analysis = analysed(ITEMS, points(200), k=6, distance=distance)
    scores = [each.score for each in analysis.clusters]
    assert analysis.k == len(scores) == 6 != analysis.elbow
    assert scores == sorted(scores, reverse=True)


def test_a_single_item_clusters_along_its_scale():
    analysis = analysed(["评分"], [[1]] * 5 + [[2]] * 30 + [[4]] * 20 + [[5]] * 40, k=2)
    assert [each.size for each in analysis.clusters] == [60, 35]
    assert (analysis.weakest, analysis.abnormal, analysis.uniform) == (None, [], [])


def test_marks_out_of_100_keep_their_value_and_fall_into_grades():
    analysis = analysed(["评分"], [[95], [90], [89.5], [70], [55.5]])
    assert analysis.groups[0].score == 80.0
    assert list(analysis.indicators[0].distribution.values()) == [2, 1, 1, 0, 1]


def test_a_named_group_column_alone_makes_the_groups():
    rows = [[f"教师{n % 4}", f"课程{n % 2}", *row] for n, row in enumerate(points(40).tolist())]
    analysis = analysed(["教师", "课程", *ITEMS], rows, group=["课程"])
    assert sorted((each.name, each.count) for each in analysis.groups) == [
        ("课程0", 20),
        ("课程1", 20),
    ]


def test_equal_scores_share_a_rank_and_nameless_responses_get_none():
    answers = {"甲": 5, "乙": 4, "丙": 4, "丁": 2, "": 5}
    rows = [[name, point] for name, point in answers.items()] * 10
    groups = analysed(["教师", "评分"], rows).groups
    ranks = {each.name: each.place and each.place.rank for each in groups}
    assert ranks == {"甲": 1, "乙": 2, "丙": 2, "丁": 4, "（未填写）": None}


def test_three_who_agree_prove_little():
    low, high = analysed(ITEMS, [[5] * 4] * 3).groups[0].interval
    assert low < 50 < high == 100


@pytest.mark.parametrize("size", [5, 40])
def test_intervals_hold_the_true_mean(size):
    scores = np.random.default_rng(0).beta(4, 1, 2000 * size)
    low, high = intervals(scores, np.arange(len(scores)) // size)
    assert 0.93 < np.mean((low < 0.8) & (high > 0.8)) < 0.98


def test_the_order_of_rows_changes_no_figure():
    rows = [row for n in range(6) for row in labelled([f"教师{n}"], points(20, 3 + n / 4, seed=n))]
    first, second = (analysed(["教师", *ITEMS], each) for each in (rows, rows[::-1]))
    assert (first.groups, first.clusters) == (second.groups, second.clusters)


cells = st.sampled_from(["1", "3", "4", "5", "5", "", "0", "9", "85", "A", "优", "满意", "-1", "x"])
usual_cells = st.sampled_from(["1", "4", "5", "5", ""])
labels = st.tuples(st.sampled_from(["甲", "乙", ""]), st.sampled_from(["2025春", "2025秋", ""]))


@settings(max_examples=80)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    st.one_of(
        st.lists(st.tuples(labels, st.tuples(each, each, each)), max_size=14)
        for each in (cells, usual_cells)
    ),
    st.sampled_from(["leave-out", "correct"]),
)
def test_any_small_file_gives_reports_or_a_message(rows, abnormal):
    header = ["教师", "学期", "Q1", "Q2", "总体评价"]
    try:
        analysis = analysed(header, [[*who, *answers] for who, answers in rows], abnormal=abnormal)
        json.dumps(analysis.model_dump(mode="json"), allow_nan=False)
        assert sum(each.count for each in analysis.groups) <= analysis.responses
        assert reports.html_file(office_report(analysis))
        assert reports.html_file(own_report(own_results(analysis, teacher="甲")))
    except KeshengError as error:
        message = str(error)
    else:
        return
    assert "评教.csv" in message
    assert "secret" not in message


def test_a_turned_scale_keeps_the_points_that_nobody_chose(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("教学态度,教学内容\n1,1\n1,2\n2,3\n3,1\n", encoding="utf-8")

    analysis = analyze(read_table(path), Options(scale="1-5", best="1"))

    assert analysis.indicators[0].distribution == {"1": 2, "2": 1, "3": 1, "4": 0, "5": 0}


def test_the_lowest_word_given_is_not_called_the_worst(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("序号,教学态度\n1,优秀\n2,良好\n3,中等\n4,及格\n", encoding="utf-8")

    assert analyze(read_table(path)).reading.items[0].worst == "1分（无人选）"


def test_a_table_of_averages_is_pointed_out(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("教师,教学态度\n甲,91.5\n乙,88.2\n", encoding="utf-8")

    assert "汇总表" in reports.html_fragment(office_report(analyze(read_table(path))))
