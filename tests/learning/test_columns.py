import numpy as np
import pytest

from kesheng.errors import BadInput
from kesheng.learning import TrainOptions, group_students, headings
from kesheng.learning.columns import select_features
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.learning.features import read_feature
from kesheng.learning.leaks import screen_leaks
from kesheng.learning.outcome_column import read_outcome
from kesheng.learning.records import read_records
from kesheng.tables import read_table
from kesheng.tables.account import Use
from kesheng.tables.roles import roles_of
from tests.learning.helpers import marks, table_of

COURSE = course(80, seed=2)
MARKS = marks(COURSE)
BEHAVIOURS = ["任务完成数", "视频观看时长", "讨论数", "章节学习次数", "章节测验平均分"]


def records_of(table, named=()):
    asked = {TARGET: Use.OUTCOME} | dict.fromkeys(named, Use.FEATURE)
    return read_records(table, roles_of(table), asked)


def selected(extra, named=()):
    table = table_of(COURSE | extra)
    selection = select_features(records_of(table, named), only_asked=bool(named))
    observed = read_outcome(table, TARGET, TrainOptions())
    used, left_out, notices = screen_leaks(selection, observed, named)[0]
    return [each.feature.name for each in used], left_out, " ".join(n.english for n in notices)


def test_only_behaviours_are_used_by_default():
    extra = {
        "民族": ["汉族", "回族"] * 40,
        "甲": ["女", "男"] * 40,
        "age_band": [18, 19] * 40,
        "专业": ["数学", "物理"] * 40,
        "所用时间": [f"{row * 7 % 50}秒" for row in range(80)],
        "签到次数": [3] * 80,
    }
    used, left_out, warnings = selected(extra)
    assert (used, warnings) == (BEHAVIOURS, "")
    assert set(left_out) == {*extra, "序号", "性别", "任务点完成百分比"}


def test_of_two_columns_that_say_the_same_the_fraction_is_kept_in_any_order():
    table = table_of(dict(reversed(COURSE.items())))
    used = select_features(records_of(table)).used
    assert [each.feature.name for each in used] == BEHAVIOURS[::-1]


def test_sex_is_used_only_when_named_and_a_student_number_never():
    used, _, warnings = selected({}, ["性别", "讨论数"])
    assert used == ["性别", "讨论数"]
    assert "性别" in warnings
    with pytest.raises(BadInput, match="学号"):
        selected({}, ["学号", "讨论数"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("甲", (MARKS - 50) / 10),
        ("甲", np.where(MARKS < 60, "重修", "通过")),
        ("甲", np.array(["不及格", "及格", "中等", "良好"])[np.digitize(MARKS, [60, 70, 80])]),
        ("期末考试", MARKS + np.random.default_rng(0).normal(0, 12, 80)),
    ],
)
def test_a_column_that_gives_the_outcome_away_is_warned_of_and_left_out_unless_named(name, cells):
    used, _, warnings = selected({name: cells})
    assert used == BEHAVIOURS
    assert name in warnings
    used, _, warnings = selected({name: cells}, [name, "讨论数"])
    assert name in used
    assert name in warnings


@pytest.mark.parametrize(
    "cells", ["优秀 良好 中等 及格 不及格", "A B C D E", "完全同意 同意 一般 不同意 很不满意"]
)
def test_words_are_read_as_the_numbers_they_stand_for(cells):
    assert read_feature("作业", cells.split()).values.tolist() == [5, 4, 3, 2, 1]


def test_work_not_done_is_zero_and_an_excuse_is_blank():
    found = read_feature("作业", ["80", "未交", "免修", "(空)"]).values
    np.testing.assert_equal(found, [80, 0, np.nan, np.nan])


@pytest.mark.parametrize(
    ("direction", "names"),
    [
        (1, "视频观看时长 家庭作业 TimeSpent forum_posts"),
        (-1, "缺勤次数 未交作业数 StudentAbsenceDays"),
        (0, "高考成绩 期中测验 pre_course_clicks 视频反刍比 年龄 q1 上学期作业"),
    ],
)
def test_only_what_a_student_can_still_change_has_a_direction(direction, names):
    assert set(map(headings.sensible_direction, names.split())) == {direction}


def test_a_terms_code_is_not_taken_for_a_students_number(tmp_path):
    path = tmp_path / "class.csv"
    rows = [f"S{116 + row % 2},{row * 7 % 30},{row * 3 % 11}" for row in range(40)]
    path.write_text("\n".join(["semester,视频观看时长,讨论数", *rows]), encoding="utf-8")

    assert group_students(read_table(path)).students[0].label == "第 2 行"
