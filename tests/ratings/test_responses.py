"""A response is one student's, however many rows it takes."""

import numpy as np
import pytest

from kesheng.ratings import Options, open_answers
from kesheng.tables.account import Use
from tests.ratings.sheets import (
    ITEMS,
    analysed,
    asked,
    labelled,
    names,
    points,
    read,
    table,
    uses,
    worded,
)

POINTS = points(12)
TEACHERS = ["甲"] * 2 + ["乙"] * 10
IN_WORDS = worded("很不满意,不满意,一般,满意,很满意", POINTS)
ENGLISH = ["Clear", "Prepared", "Useful", "Fair"]


def long(cells, answers=POINTS, items=ITEMS):
    """Make a row for each answer, of a student's number, teacher, question and answer."""
    return [
        cells(student, teacher, item, answer)
        for student, (teacher, row) in enumerate(zip(TEACHERS, answers, strict=True), 1)
        for item, answer in zip(items, row, strict=True)
    ]


LAYOUTS = {
    "答卷编号,教师,题目,答案": long(lambda s, t, q, a: [f"A{s:03}", t, q, a], IN_WORDS),
    "评价指标,得分,任课教师,学号": sorted(long(lambda s, t, q, a: [q, a, t, 2023000 + s])),
    "Respondent,Instructor,Question,Response": long(lambda *row: row, items=ENGLISH),
    "id,teacher,variable,value": long(lambda *row: row, items=["Q1", "Q2", "Q3", "Q4"]),
    "教师,问题,评分": long(lambda s, t, q, a: [t, f"{q}很好", a]),
    "编号,教师,名称,数值": long(lambda *row: row, items=["仪表", "声音", "守时", "公道"]),
    "教师,考察方面,满意程度": sorted(
        long(lambda s, t, q, a: [t, q, a], IN_WORDS), key=lambda r: r[1]
    ),
    "姓名,教师,题号,分数": long(lambda s, t, q, a: [f"学生{s}", t, ITEMS.index(q) + 1, a]),
    "学号,教师,题目,评分": long(lambda s, t, q, a: ["匿名", t, q, a]),
    "序号,教师,题号,题目,选项,分值,满分": long(
        lambda s, t, q, a: [s, t, ITEMS.index(q), q, IN_WORDS[s - 1][ITEMS.index(q)], a, 5]
    ),
}


@pytest.mark.parametrize(("header", "rows"), LAYOUTS.items(), ids=range(len(LAYOUTS)))
def test_a_row_for_each_answer_reads_as_its_responses(header, rows):
    found = analysed(header.split(","), rows)
    assert str(found.account.rows) == "12 responses in 48 rows"
    assert [(each.count, each.score) for each in found.groups] == [
        (10, round(25 * (POINTS[2:].mean() - 1), 1)),
        (2, None),
    ]


def test_questions_are_columns_whose_use_can_be_changed():
    header = ["学号", "教师", "题目", "答案"]
    rows = [*long(lambda *row: row), [1, "甲", "意见和建议", "老师上课讲得太快了"]]
    found = read(header, rows, uses={6: Use.LEFT_OUT})
    assert list(uses(found).values()) == [
        *(Use.RESPONDENT, Use.TEACHER, Use.QUESTION, Use.ANSWER),
        *(Use.ITEM, Use.LEFT_OUT, Use.ITEM, Use.ITEM, Use.OPEN_ANSWERS),
    ]
    assert found.lines.tolist() == list(range(2, 50, 4))
    assert [text for text, _ in open_answers(table(header, rows), Options())] == [rows[-1][-1]]


def test_columns_that_no_heading_explains_can_be_named():
    rows = long(lambda *row: row, items="wxyz")
    said = {1: Use.RESPONDENT, 2: Use.TEACHER, 3: Use.QUESTION, 4: Use.ANSWER}
    assert np.array_equal(read(list("abcd"), rows, uses=said).units, (POINTS - 1) / 4)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("问题", ["讲得太快了", "作业很多", "作业很多"]),
        ("评价内容", ["老师很认真", "收获很大"]),
        ("方式", ["线上", "线下"]),
    ],
)
def test_one_rating_beside_repeated_words_is_a_response_a_row(heading, cells):
    found = read(
        [heading, "评分"], [[cells[n % len(cells)], each] for n, each in enumerate(POINTS[:, 0])]
    )
    assert (names(found), len(found.units)) == (["评分"], 12)


@pytest.mark.parametrize(
    ("heading", "students"),
    [("学号", ["007", "8", "7"]), ("姓名", ["王 芳", "李明", "王芳"]), ("Respondent ID", "aba")],
)
def test_a_student_who_answers_twice_counts_once(heading, students):
    rows = [
        [each, teacher, n]
        for teacher in "甲乙"
        for each, n in zip(students, (1, 5, 3), strict=True)
    ]
    found = analysed([heading, "教师", "评分"], rows)
    assert [(each.count, each.withheld) for each in found.groups] == [(2, True)] * 2
    assert found.score == 62.5
    assert "2 response(s) repeat a student" in str(found.account.notes[0])
    assert analysed([heading, "教师", "评分"], rows, uses={1: Use.LEFT_OUT}).responses == 6


@pytest.mark.parametrize("nobody", ["", "匿名", "2023****", "2.02301E+11"])
def test_students_who_are_not_named_are_not_one_student(nobody):
    assert len(read(["学号", *ITEMS], labelled([nobody], POINTS)).units) == 12


def test_each_class_may_number_its_students_from_one():
    rows = [[group, number, 5] for group in ("一班", "二班") for number in (1, 2)]
    assert len(read(["班级", "学号", "评分"], rows).units) == 4


def test_one_students_three_terms_do_not_make_a_group():
    rows = [["007", "一班", f"{year}春", 5] for year in (2024, 2025, 2026)]
    (group,) = analysed(["学号", "班级", "学期", "评分"], rows, group=["班级"]).groups
    assert group.withheld


@pytest.mark.parametrize("items", [ITEMS, ["仪表", "声音", "守时", "公道"], ENGLISH])
def test_one_students_answers_with_no_id_are_not_taken_for_a_class(items):
    header, rows = ["教师", "内容", "分数"], [["甲", item, 4] for item in items]
    assert asked(header, rows) == ("内容", "use", ("2=question", "2=open answers"))
    found = analysed(header, rows, uses={2: Use.QUESTION})
    assert [(each.count, each.score) for each in found.groups] == [(1, None)]
    assert analysed(header, rows, uses={2: Use.OPEN_ANSWERS}).responses == 4


def test_an_id_with_a_stray_point_is_the_same_student():
    assert analysed(["学号", *ITEMS], [["901", 4, 4, 5, 4], ["901.", 4, 5, 5, 4]]).responses == 1
