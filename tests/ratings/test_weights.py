"""The official figure: weights, the trimmed mean, and the formula on every report."""

import numpy as np
import pytest
from scipy.stats import trim_mean

from kesheng import ratings, reports
from kesheng.errors import Ambiguous, BadInput
from kesheng.ratings.questionnaire import read_questionnaire
from kesheng.tables import read_table
from tests.ratings.sheets import ITEMS, analysed, labelled, points

ANSWERS = ["甲,5,4,2", "甲,5,3,2", "甲,4,3,1", "甲,5,4,3", "甲,4,2,2", "甲,5,4,2"]
PLAIN = "教师,教学态度,教学内容,教学方法"
EQUAL = [33, 33, 33]


@pytest.fixture
def read(tmp_path):
    def read(header, rows=ANSWERS, **options):
        (tmp_path / "a.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
        return read_questionnaire(read_table(tmp_path / "a.csv"), ratings.Options(**options))

    return read


def percents(questionnaire):
    return (100 * questionnaire.weights.shares).round().tolist()


def headed(form, weights=(10, 30, 60)):
    pairs = zip(ITEMS, weights, strict=False)
    return ",".join(["教师", *(form.format(name, it) if it else name for name, it in pairs)])


@pytest.mark.parametrize(
    "header",
    [
        *map(headed, ["{}({}%)", "{}（{}％）", "{}[{}%]", "【{1}%】{0}", "{} {}%", "{}（{}分）"]),
        *map(
            headed, ["{}(权重：{})", "{}（占{}%）", "{}({})", "{}（1-5分，权重{}%）", "{}满分{}分"]
        ),
        *(headed(form, (0.1, 0.3, 0.6)) for form in ("{} 权重{}", "{}({})", "{} (weight {})")),
        headed("{}({}%)", (5, 15, 30)),
        "教师,1、教学态度(10%),2、教学内容(30%),3、总体评价(60%)",
        "教师,教学态度(10%),作业量(30%),教学方法(60%)",
        *(f"{PLAIN}\n{row}" for row in ("权重,10%,30%,60%", ",0.1,0.3,0.6", "分值,10,30,60")),
        *(f"{PLAIN}\n{row}" for row in (",10%,30%,60%", ",(10%),(30%),(60%)", ",10,30,60")),
        f"权重,10,30,60\n{PLAIN}",
        "教师,态度(10%),教学(90%),\n,备课认真,内容充实(30%),方法得当(60%)",
        "教师,态度(10%),教学(90%),\n,备课认真,内容充实(1/3)(权重1),方法得当(权重2)",
    ],
)
def test_weights_are_read_however_they_are_written(read, header):
    found = read(header)
    assert percents(found) == [10, 30, 60]
    assert found.units.mean(axis=0).round(2).tolist() == [0.92, 0.58, 0.25]  # on five points
    assert any("10%" in str(note) and "from the file" in str(note) for note in found.account.notes)


@pytest.mark.parametrize(
    "header",
    [
        "教师,态度(20%),教学(80%),\n,备课认真,内容充实,方法得当",
        "教师,态度,教学,\n,备课认真,内容充实,方法得当\n权重,20,80,",
        "教师,1、态度(20分)—备课认真,2、教学(80分)—内容充实,方法得当",
        "教师,态度(20%)-备课认真,教学(80%)-内容充实,教学(80%)-方法得当",
    ],
)
def test_a_group_of_items_shares_its_weight(read, header):
    found = read(header)
    assert percents(found) == [20, 40, 40]
    assert found.units.max() == 1


@pytest.mark.parametrize(
    "header",
    [
        *map(headed, ["{}(满分10分)", "{}(1-5分)", "{}(5分制)", "{}(%)", "{}(100%)", "{}(5分)"]),
        headed("{} 差(1分)，好(5分)"),
        headed("{}({})", (1, 2, 3)),
        "教师,老师讲清了80%的内容,老师到课率达到90%,教学方法",
        "教师,教学态度,教学内容,教学方法(满分5分)",
        "教师,1、请打分(满分5分)—态度,2、请评价(满分5分)—内容,方法",
        f"{PLAIN}\n满分,5,5,5",
    ],
)
def test_what_only_looks_like_a_weight_is_none(read, header):
    assert read(header).weights.source == "equal"


@pytest.mark.parametrize(
    "header", [headed("{}({}分)", (5, 35, 60)), headed("{}({}%)", (5, 35, 60))]
)
def test_marks_out_of_each_weight_add_up_to_the_score(read, header):
    found = read(header, ["甲,4,30,50", "甲,3,28,41", "甲,5,35,57"])
    assert (100 * found.units @ found.weights.shares).round(6).tolist() == [84, 72, 97]


def test_a_row_for_each_answer_has_its_weights_in_a_column(read):
    asked = list(zip(ITEMS, (0.1, 0.3, 0.6), strict=False))
    rows = [f"2024{n:03},{name},{weight},{3 + n % 3}" for n in range(6) for name, weight in asked]
    assert percents(read("学号,评价指标,权重,得分", rows)) == [10, 30, 60]


def test_items_without_a_weight_are_asked_about_unless_the_others_make_100(read):
    assert percents(read(headed("{}({}%)", (40, 60, None)))) == [40, 60, 0]
    header = headed("{}({}%)", (20, 30, None))
    with pytest.raises(Ambiguous) as asked:
        read(header)
    found = [percents(read(header, weights=way)) for way in asked.value.choices]
    assert found == [[20, 30, 50], [40, 60, 0], EQUAL]
    with pytest.raises(Ambiguous, match="only scales"):
        read(headed("{}(满分{}分)", (5, 5, 10)))


def test_the_caller_overrules_the_school_and_the_school_the_file(read):
    header, school = headed("{}({}%)"), {"教学态度": 50, "教学内容": 25, "教学方法": 25}
    assert percents(read(header, school_weights=school)) == [50, 25, 25]
    assert percents(read(header, school_weights={"教学态度": 50, "实验安全": 50})) == [10, 30, 60]
    for typed in ("2，2，6", "教学方法=60%, 教学态度=20, 3=20"):
        assert percents(read(header, school_weights=school, weights=typed)) == [20, 20, 60]
    for mistake in ("1,2", "0,0,0", "教学态度=1", "板书=1", "教学态度=-1", "很多"):
        with pytest.raises(BadInput):
            read(header, weights=mistake)


def test_a_worked_example():
    """The responses score 100, 0, 72.5 (four times) and 50 (four times).

    Without the best and the worst, the items score 75, 75 and 50 (the fours) or 50 throughout, so
    with 10%, 80% and 10% the score is 0.1 × 62.5 + 0.8 × 62.5 + 0.1 × 50 = 61.25.
    """
    header = ["教师", "教学态度(10%)", "教学内容(80%)", "教学方法(10%)"]
    rows = labelled(["甲"], [[5, 5, 5], [1, 1, 1], *[[4, 4, 3], [3, 3, 3]] * 4])
    assert analysed(header, rows).score == 59  # (100 + 0 + 290 + 200) / 10
    assert analysed(header, rows, trim_percent=9).score == 59  # 0.9 of a response is none

    analysis = analysed(header, rows, trim_percent=10)

    (group,) = analysis.groups
    assert group.score == analysis.score == pytest.approx(61.25, abs=0.051)
    assert (group.count, group.trimmed) == (10, 2)
    # Had the items kept them, subtraction would tell the two trimmed responses.
    assert list(group.item_scores.values()) == [62.5, 62.5, 50]
    own = ratings.own_report(ratings.own_results(analysis, teacher="甲"))
    for report in (own, ratings.office_report(analysis)):
        page = reports.html_fragment(report)
        assert "得分 = 教学态度 × 10% + 教学内容 × 80% + 教学方法 × 10%" in page
        assert "最高和最低各 10%" in page


def test_clusters_are_scored_and_named_by_the_weights():
    header = ["教学态度(10%)", "教学内容(80%)", "教学方法(10%)"]

    clusters = analysed(header, [[5, 2, 5], [2, 4, 2]] * 10, k=2).clusters

    assert [(it.name, it.score) for it in clusters] == [("评价较高", 65), ("评价较低", 40)]


def test_a_trimmed_mean_is_scipys_and_its_interval_holds_the_truth():
    answers, shares = points(6000, mean=3.7), np.array([0.1, 0.2, 0.3, 0.4])
    scores = 25 * (answers - 1) @ shares
    rows = [[f"师{at // 30}", *row] for at, row in enumerate(answers.tolist())]
    groups = analysed(["教师", *ITEMS], rows, weights=(1, 2, 3, 4), trim_percent=10, k=1).groups
    expected = trim_mean(scores.reshape(-1, 30), 0.1, axis=1)
    assert all(abs(each.score - expected[int(each.name[1:])]) < 0.051 for each in groups)
    truth = trim_mean(scores, 0.1)
    assert (
        0.91 < np.mean([low <= truth <= high for low, high in (it.interval for it in groups)]) < 1
    )


def test_trimming_leaves_a_whole_group_and_a_weightless_answer_makes_no_score():
    rows = labelled(["甲"], [[5, 5], [4, 4], [4, 3], [1, 1]]) + labelled(["乙"], [["", 4]] * 4)
    analysis = analysed(["教师", *ITEMS[:2]], rows, trim_percent=25, weights=(1, 0))
    assert [(it.trimmed, it.score) for it in analysis.groups] == [(0, 62.5), (0, None)]
