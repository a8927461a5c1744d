"""Rows that are no student, and rows that only look so."""

import io
from pathlib import Path

import pytest

from kesheng.tables import table_in


def read(lines):
    return table_in(io.BytesIO("\n".join(lines).encode()), Path("table.csv"))


def students(prefix="{}", marks=("4,4,5", "5,5,4", "3,3,3", "4,5,5")):
    return " ".join(prefix.format(n) + each for n, each in enumerate(marks, 1))


ITEMS = "态度,内容,方法"
BY_NUMBER = f"学号,{ITEMS} " + students("2026000{},")
BY_NAME = f"姓名,{ITEMS} 张三,4,4,5 李四,5,5,4 王五,3,3,3 赵六,4,5,5"
MARKS = "张三,20260001,71,80 李四,20260002,93,62 王五,20260003,58,95"

# A space parts the rows, and ! marks each that is no student.
TABLES = {
    "mean": BY_NUMBER + " !,4,4.25,4.25",
    "mean of words": f"{ITEMS} 满意,一般,满意 一般,满意,很满意 满意,满意,一般 !3.67,3.67,4",
    "mean to one place": BY_NUMBER + " !,4.0,4.3,4.3",
    "mean at the top": f"学号,{ITEMS} !,4,4.25,4.25 " + students("2026000{},"),
    "whole mean": f"学号,{ITEMS} " + students("2026000{},", ["3,5,4", "5,3,2"] * 2) + " !,4,4,3",
    "rounded marks": f"姓名,学号,平时,期末 {MARKS} 赵六,20260004,69,48 !,,73,71",
    "sum and mean": BY_NUMBER + " !,16,17,17 !,4,4.25,4.25",
    "extremes beside a mean": BY_NAME + " !,5,5,5 !,3,3,3 !,4,4.25,4.25 !,0.82,0.96,0.96 !,4,4,4",
    "unknown label": BY_NUMBER + " !本班,4,4.25,4.25",
    "unknown label among names": BY_NAME + " !本班,4,4.25,4.25",
    "anonymous mean": f"{ITEMS} {students('')} !4,4.25,4.25",
    "anonymous sum": f"{ITEMS} {students('')} !16,17,17",
    "serial dragged down": f"序号,{ITEMS} {students('{},')} !5,4,4.25,4.25",
    "serial left blank": f"序号,{ITEMS} {students('{},')} !,4,4.25,4.25",
    "label at the right": f"{ITEMS},备注 {students('')} !4,4.25,4.25,平均",
    "label in the second cell": f"序号,姓名,{ITEMS} {students('{},某,')} !5,班级平均分,1,2,3",
    "labels": BY_NAME + " !最高分,5,5,5 !最低分,3,3,3 !标准差,.8,1,1 !参评人数,4,4,4",
    "english": BY_NAME + " !Mean,4,4.25,4.25 !Max,5,5,5 !Min,3,3,3 !SD,0.82,0.96,0.96 !N,4,4,4",
    "highest alone": BY_NAME + " !最高,5,5,5",
    "units": "姓名,进度,时长 张三,50%,30分钟 李四,75%,41分钟 王五,90%,20分钟 !,71.7%,30.3分钟",
    "subtotals": f"教师,{ITEMS} 甲,4,4,5 甲,5,5,4 !,4.5,4.5,4.5 乙,3,3,3 乙,4,5,2 !,3.5,4,2.5"
    " !,4,4.25,3.5",
    "subtotals above": f"班级,学号,{ITEMS} !一班,,4.5,4.5,4.5 一班,0001,4,4,5 一班,0002,5,5,4"
    " !二班,,3.5,4,2.5 二班,0003,3,3,3 二班,0004,4,5,2",
    "named subtotals": f"教师,{ITEMS} 甲,4,4,5 甲,5,5,4 !甲汇总,9,9,9 乙,3,3,3 !乙汇总,3,3,3",
    "full marks": f"姓名,学号,平时,期末 !满分,,100,100 !权重,,40%,60% {MARKS}",
    "named last": "平时,期末,姓名 !100,100,满分 71,80,张三 93,62,李四 58,95,王五",
    "full marks with no label": f"姓名,学号,平时,期末 !,,100,100 {MARKS}",
    "weights with no label": f"姓名,学号,平时,期末 !,,40%,60% {MARKS}",
    "under worded answers": f"序号,{ITEMS} 1,满意,一般,满意 2,一般,满意,满意 !平均,3.5,3.5,4",
    "student at the mean": BY_NUMBER + " 20260005,4,4.25,4.25",
    "named student at the mean": f"姓名,{ITEMS} 张三,3,5,4 李四,5,3,2 王五,4,4,3",
    "anonymous student at the mean": f"{ITEMS} 3,5,4 5,3,2 3,3,3 5,5,3 4,4,3",
    "no number, near the mean": BY_NUMBER + " ,4,4,4",
    "no number, top marks": BY_NUMBER + " ,5,5,5",
    "no number, first": f"学号,{ITEMS} ,5,5,5 " + students("2026000{},"),
    "all alike": f"学号,{ITEMS} " + students("2026000{},", ["5,5,5"] * 4) + " ,5,5,5",
    "half marks": BY_NAME + " 孙七,4.5,3.5,4",
    "a student called Max": "Name,Quiz,Exam Ann,70,80 Bob,60,75 Max,70,80",
    "average as an answer": "Clarity,Pace,Year Good,Poor,1 Average,Good,2 Excellent,Average,3",
    "comments like labels": "评价,标签 讲得很好,1 满分,1 太快了,0 给老师满分,1 很清楚,1 不错,1",
    "means of teachers": "教师,类型,态度,方法 甲,平均,4.5,4 乙,平均,3.5,4.2 丙,平均,4.1,3.9",
    "a course like a label": "课程,教师,学分 高等数学,王芳,4 组合计数,李明,2 大学英语,赵六,3",
    "a level like a label": "水平,平时,期末 高,90,85 平均,70,72 低,50,41 平均,66,58 平均,75,79"
    " 高,95,88 低,40,52 高,88,97",
    "absent first": "姓名,平时,期末 张三,缺考,缓考 李四,80,90 王五,70,60 赵六,75,65",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_only_students_are_kept_and_the_rest_are_noted(text):
    lines = text.split()
    table = read(line.lstrip("!") for line in lines)
    kept = [number for number, line in enumerate(lines, 1) if number > 1 and line[0] != "!"]
    assert [row.number for row in table.rows] == kept
    assert len(table.notes) == ("!" in text)


IMPORT_ID = '"{""ImportId"":""QID1""}"'
HEADERS = {
    "qualtrics": (
        ["ResponseId,Q1_1,Q1_2,Q2", "Response ID,Is clear,Is fair,Why?", ",".join([IMPORT_ID] * 4)],
        ("Response ID", "Is clear", "Is fair", "Why?"),
    ),
    "qualtrics in two rows": (
        ["V1,Q1,Q2,Q3", "编号,老师讲得很清楚,我很有收获,还想说什么"],
        ("编号", "老师讲得很清楚", "我很有收获", "还想说什么"),
    ),
    "surveymonkey": (
        ["Respondent ID,Rate the course,,Any comments?", ",Pace,Clarity,Open-Ended Response"],
        ("Respondent ID", "Pace", "Clarity", "Any comments?"),
    ),
    "canvas": (
        ["ID,Quiz,Exam,Notes", ",Manual Posting,,", "Points Possible,5,5,(read only)"],
        ("ID", "Quiz", "Exam", "Notes"),
    ),
    "the same lower heading": (
        ["学号,期中,期末,评语", ",得分,得分,"],
        ("学号", "期中 得分", "期末 得分", "评语"),
    ),
    "three tiers": (
        ["评教汇总表", "学号,教学评价,,意见", ",态度,方法,", ",备课认真,善于启发,"],
        ("学号", "备课认真", "善于启发", "意见"),
    ),
    "a database's names": (
        ["学号,态度,方法,评价", "xh,td,ff,pj"],
        ("学号", "态度", "方法", "评价"),
    ),
    "numbered under one heading": (
        ["学号,作业,,评语", ",1,2,"],
        ("学号", "作业 1", "作业 2", "评语"),
    ),
}


@pytest.mark.parametrize(("header", "columns"), HEADERS.values(), ids=HEADERS)
def test_a_header_of_several_rows_names_each_column_once(header, columns):
    table = read([*header, "R001,5,4,讲得很好", "R002,3,3,太快了", "R003,4,5,很有收获"])
    assert (table.columns, len(table.rows)) == (columns, 3)


def test_a_column_answers_to_each_of_its_headings():
    table = read(["Q1,Q2", "讲解清楚,备课充分", "5,4", "3,2", "4,4"])
    assert table.values("q2") == table.values("备课充分") == ["4", "2", "4"]


def test_every_row_that_is_left_out_is_noted_by_number():
    page = ["评教汇总表", "学号,评分,评价", "001,5,很好"]
    table = read([*page, *page, "合计,10,", "注：张三的评价迟交"])
    assert list(map(str, table.notes)) == [
        "Rows left out as titles: 1.",
        "Rows left out as repeats of the header: 4-5.",
        "Rows left out as closing notes: 8.",
        "Rows left out as averages, totals, full marks or the like: 7.",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["教师,评价,,", "甲,很清楚,作业太多,很耐心", "乙,太快了,,"],
        ["教师,评价", "甲,很清楚,作业太多,很耐心", "乙,太快了,,"],
        ["教师,评价", "甲,很清楚，例题也多,作业太多,很耐心", "乙,太快了"],
        ["教师,评价", '甲,"Clear, and fun",作业太多,很耐心', "乙,太快了"],
        ["教师\t评价", "甲\t很清楚\t作业太多\t很耐心", "乙\t太快了"],
    ],
)
def test_whole_texts_past_the_last_heading_are_columns(lines):
    assert [row.cells[2:] for row in read(lines).rows] == [("作业太多", "很耐心"), ("", "")]


def test_an_enormous_row_of_blanks_is_no_obstacle():
    table = read(["学号,评价", "001,很好" + "," * 100_000, "002,太快了"])
    assert [row.cells for row in table.rows] == [("001", "很好"), ("002", "太快了")]


def test_statistics_after_a_blank_row_go_together_and_students_there_stay():
    lines = BY_NUMBER.split()
    assert len(read([*lines, "", "分数段,5分,4分,4分以下", "人数,1,2,1"]).rows) == 4
    assert len(read([*lines, "", ",3,4,2", ",5,1,2"]).rows) == 6


def test_a_list_printed_in_two_stacks_is_one_list():
    header = "学号,成绩,学号,成绩"
    table = read(
        [header, "20260001,71,20260004,80", "20260002,93,20260005,62", "20260003,58,平均,73"]
    )
    assert table.columns == ("学号", "成绩")
    assert table.values("成绩") == ["71", "93", "58", "80", "62"]
    same_students = read([header, "20260001,71,20260001,80", "20260002,93,20260002,62"])
    assert len(same_students.columns) == 4
