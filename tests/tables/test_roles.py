from pathlib import Path

import pytest

from kesheng.tables import Row, Table
from kesheng.tables.roles import role_of, roles_of

RATINGS = list("534455213445")


@pytest.mark.parametrize(
    ("kind", "headings"),
    [
        ("serial", "序号 No. #"),
        ("time", "提交答卷时间 所用时间 submitted_at Timestamp"),
        ("address", "来源 来源详情 来自IP 3、您的手机号码： E-mail"),
        ("id", "学号 学号/工号 2、您的学号： 课程代码 UID student_id id_student studentID 用户ID"),
        ("name", "学生姓名 1、您的姓名： Name"),
        (
            "data",
            "视频观看时长 学习时间 讨论数 总分 7、老师合理安排上课时间 Q1 paid time_spent 班级",
        ),
    ],
)
def test_a_heading_tells_the_role(kind, headings):
    assert {name: role_of(name, RATINGS).kind for name in headings.split()} == dict.fromkeys(
        headings.split(), kind
    )


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("empty", ["", "(空)"]),
        ("serial", [str(number) for number in range(1, 30) if number != 7]),
        ("serial", [str(number * 5 % 13) for number in range(1, 13)]),
        ("time", ["2025/3/4 10:02:11", "2025-03-05", "2025年3月6日"]),
        ("address", ["192.0.2.1(北京-北京)", "a@example.org"]),
        ("id", ["0012", "0345"]),
        ("id", ["202301012", "202301340"]),
        ("id", ["2.02301E+11"] * 3),
        ("name", ["王芳", "李明", "张小雨", "刘洋", "陈晨", "杨帆", "黄磊", "欧阳夏"]),
        ("data", RATINGS),
        ("data", list("12345")),
        ("data", ["35.2分钟", "1:05:00"]),
        ("data", ["2025-12-20", "2025-05-20", "2025-03-20"]),  # Excel's 12/20, 5/20 and 3/20
        ("data", ["123456", "9876543", "450000"]),
        ("data", ["高", "中", "低"] * 4),
    ],
)
def test_content_tells_the_role_under_any_heading(kind, cells):
    role = role_of("甲", cells)
    assert role.kind == kind
    assert bool(role.reason) == (kind != "data")


def test_a_long_table_is_judged_whole():
    rows = [Row(number, (str(number), "4" if number == 4001 else "")) for number in range(5000)]
    table = Table(Path("long.csv"), ("甲", "乙"), (1, 2), rows, True, ",")
    assert [role.kind for role in roles_of(table)] == ["serial", "data"]


@pytest.mark.parametrize(
    "heading", ["上课不玩手机", "上课不接电话", "能叫出学生名字", "按时公布考试日期"]
)
def test_an_item_that_ends_like_a_label_is_known_by_its_answers(heading):
    assert role_of(heading, ["非常同意", "同意", "一般"] * 4).kind == "data"
