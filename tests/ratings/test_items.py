"""Which columns are items, and which way each is scored."""

import numpy as np
import pytest

from kesheng.errors import BadInput
from kesheng.ratings.wording import is_negative
from kesheng.tables.account import Use
from tests.ratings.sheets import ITEMS, WJX, asked, from_wjx, names, points, read, uses, worded

POINTS = points(24)
UNITS = (POINTS - 1) / 4
CODES = np.arange(24) * 7 % 5 + 1
DENIALS = 1 + (np.arange(24) % 8 == 0)
AGREE = "非常不同意,不同意,一般,同意,非常同意"
ROWS = ["仪表大方", "举例恰当", "声音洪亮", "按时下课"]


@pytest.mark.parametrize(
    "numbers",
    [
        ("1\t", "2\t", "3\t", "4\t"),
        ("1、", "2、", "3、", "4、"),
        ("6.", "7.", "8.", "9."),
        ("（1）", "（2）", "（3）", "（4）"),
        ("①", "②", "③", "④"),
        ("", "", "", ""),
        ("1.", "3、2.", "3、3.", "3、4."),
    ],
)
def test_a_matrix_keeps_its_rows_however_they_are_numbered(numbers):
    matrix = [number + row for number, row in zip(numbers, ROWS, strict=True)]
    header = ["1、你所在的校区", "2、你每周预习几次", f"3、请选择—{matrix[0]}", *matrix[1:]]
    found = read([*WJX, *header, "4、你读大几"], from_wjx(np.c_[CODES, CODES, POINTS, CODES]))
    assert names(found) == ROWS
    assert np.array_equal(found.units, UNITS)


@pytest.mark.parametrize(
    "question",
    [
        *("您目前就读的年级是", "你来自哪个校区？", "课前预习的频率", "您选这门课的主要原因"),
        *("你最喜欢哪种教学方法", "希望增加的内容【多选题】", "你每天花多少时间做作业"),
        *(
            "How many hours do you study?",
            "Year of study",
            "本课程属于",
            "How often do you prepare?",
        ),
        *("课程难度", "作业量", "你觉得老师的语速如何？", "Workload", "Pace of the lectures"),
        *("进度（1=太慢，3=适中，5=太快）", "Reading (1 = too little, 5 = too much)"),
    ],
)
def test_codes_of_facts_and_of_amounts_are_not_scored(question):
    header = [f"{number}、{each}" for number, each in enumerate([question, *ITEMS], 1)]
    assert names(read(header, np.c_[CODES, POINTS])) == ITEMS
    assert names(read(header, np.c_[CODES, POINTS], uses={1: Use.ITEM})) == [question, *ITEMS]


@pytest.mark.parametrize(
    "question",
    [
        *(
            "课程难度适中",
            "作业量合理",
            "您对讲课速度的满意度",
            "老师每周按时答疑",
            "语速(5分制)满意",
        ),
        *("你给这门课打多少分", "我知道这门课要学什么", "The pace was appropriate", "仪表"),
    ],
)
def test_verdicts_in_like_words_are_scored(question):
    assert names(read([*ITEMS, question], np.c_[POINTS, POINTS[:, 0]])) == [*ITEMS, question]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("节奏", "太慢,偏慢,适中,偏快,太快"),
        ("难度", "较易,一般,一般,一般,较难"),
        ("Reading", "Too little,About right,About right,About right,Too much"),
        ("你课前预习吗", "从不,很少,有时,经常,总是"),
    ],
)
def test_words_for_amounts_and_habits_are_not_scored(question, answers):
    found = read([*ITEMS, question], np.c_[POINTS, worded(answers, CODES)])
    assert (names(found), uses(found)[question]) == (ITEMS, Use.LEFT_OUT)


def test_a_year_of_study_is_no_term():
    assert uses(read(["Year", *ITEMS], np.c_[CODES, POINTS]))["Year"] is Use.LEFT_OUT


def test_a_box_that_everybody_ticked_is_no_item():
    header = ["1、课上用过(板书)", "1、课上用过(视频)", *(f"2、{each}" for each in ITEMS)]
    assert names(read(header, np.c_[np.ones(24, int), CODES % 2, POINTS])) == ITEMS


def test_codes_beside_a_matrix_are_asked_about_unless_they_follow_it():
    header = ["1、住宿情况", f"2、请选择—{ROWS[0]}", *(f"2、{each}" for each in ROWS[1:])]
    assert asked(header, np.c_[CODES, POINTS])[:2] == (header[0], "items")
    assert len(names(read(header, np.c_[POINTS[:, 0], POINTS]))) == 5


NEGATIVE = """老师经常迟到或提前下课 照本宣科 上课接打电话 讲解不清楚 老师从不批改作业 老师无故缺课
    内容枯燥，让人犯困 作业太多 我没有学到东西 老师不备课且常迟到 很少与学生互动
    老师不能把问题讲清楚 讲得太快，跟不上"""
POSITIVE = """从不迟到 不照本宣科 无迟到早退现象 上课不接打电话、不吸烟 按时上下课，不随意调课
    能把枯燥的内容讲得生动 及时制止学生玩手机 不断激发学习兴趣 耐心解答听不懂的问题 老师讲得不错
    讲课不枯燥 对不同学生一样公平 内容不多但很清楚 关注学习吃力的学生"""


def test_a_complaint_is_told_from_its_denial():
    negative = [*NEGATIVE.split(), "The lecturer was often late", "I did not learn much"]
    positive = [*POSITIVE.split(), "The lecturer was never late", "Lectures weren't boring"]
    assert list(filter(is_negative, negative + positive)) == negative


@pytest.mark.parametrize("scale", [AGREE, "从不,很少,有时,经常,总是", "1,2,3,4,5", "E,D,C,B,A"])
def test_a_negative_item_that_nearly_all_deny_is_scored_in_reverse(scale):
    header, rows = [*ITEMS, "老师经常迟到"], worded(scale, np.c_[POINTS, DENIALS])
    found = read(header, rows)
    assert np.array_equal(found.units, np.c_[UNITS, (5 - DENIALS) / 4])
    assert uses(found)["老师经常迟到"] is Use.REVERSED
    for overruled in ({"reverse": []}, {"uses": {5: Use.ITEM}}):
        assert np.array_equal(read(header, rows, **overruled).units[:, 4], (DENIALS - 1) / 4)


def test_a_negative_item_is_turned_once_where_one_is_best():
    found = read([*ITEMS, "照本宣科"], 6 - np.c_[POINTS, DENIALS], best="1")
    assert np.array_equal(found.units, np.c_[UNITS, (5 - DENIALS) / 4])


def test_satisfaction_is_good_whatever_was_asked():
    rows = worded("很不满意,不满意,一般,满意,很满意", np.c_[POINTS, POINTS[:, 0]])
    assert np.array_equal(read([*ITEMS, "迟到早退情况"], rows).units[:, 4], UNITS[:, 0])


@pytest.mark.parametrize(
    ("question", "answers"), [("老师经常迟到", 6 - DENIALS), ("老师总是东拉西扯", DENIALS)]
)
def test_wording_and_answers_that_disagree_are_asked_about(question, answers):
    rows = worded(AGREE, np.c_[POINTS, answers])
    assert asked([*ITEMS, question], rows) == (question, "reverse", (question,))


def test_every_use_can_be_overruled():
    header = ["教师", "主讲", "班级", "学号", *ITEMS, "其他"]
    rows = [["甲", "乙丙"[n % 2], n % 3, n, *row, "好"] for n, row in enumerate(POINTS.tolist())]
    said = {2: Use.TEACHER, 3: Use.GROUP, 4: Use.LEFT_OUT, 5: Use.REVERSED, 6: Use.OVERALL}
    found = read(header, rows, uses=said | {9: Use.OPEN_ANSWERS})
    assert list(uses(found).values()) == [
        *(Use.LEFT_OUT, *said.values(), Use.ITEM, Use.ITEM, Use.OPEN_ANSWERS)
    ]
    assert found.reading.group == ["主讲", "班级"]
    assert np.array_equal(found.units, np.c_[1 - UNITS[:, 0], UNITS[:, 2:]])


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ({9: Use.ITEM}, "no column 9"),
        ({1: Use.GROUP}, "could identify a student"),
        ({2: Use.TERM, 3: Use.TERM}, "cannot both be the term"),
        ({2: Use.QUESTION}, "and one of answers"),
    ],
)
def test_a_use_that_cannot_be_is_explained(said, cause):
    with pytest.raises(BadInput, match=cause):
        read(["学号", *ITEMS], np.c_[np.arange(24), POINTS], uses=said)


@pytest.mark.parametrize(
    "heading", ["教学进度（1很慢—5很快）", "Workload compared with other courses", "周学时"]
)
def test_an_amount_in_other_words_is_not_scored(heading):
    rows = np.column_stack([points(30), [2, 3, 3, 4, 3] * 6]).tolist()
    assert names(read([*ITEMS, heading], rows)) == ITEMS


def test_a_number_that_is_fixed_for_each_course_is_asked_about():
    rows = [[*"甲乙"[at % 2], 3 + 2 * (at % 2), *row] for at, row in enumerate(points(30).tolist())]
    assert asked(["课程", "档位", *ITEMS], rows)[:2] == ("档位", "items")
