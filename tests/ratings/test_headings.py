import pytest

from kesheng.ratings.headings import Topic, low_is_best, stated_range, topic_of


@pytest.mark.parametrize(
    ("heading", "topic"),
    [
        ("3、您要评价的教师是：", Topic.TEACHER),
        ("授课教师姓名（必填）", Topic.TEACHER),
        ("Instructor Name", Topic.TEACHER),
        ("teacher_id", Topic.STAFF_NUMBER),
        ("2.请选择课程名称", Topic.COURSE),
        ("学年学期", Topic.TERM),
        ("Semester", Topic.TERM),
        ("9、您对本课程的总体评价是？", Topic.OVERALL),
        ("1、您所在的学院", Topic.BACKGROUND),
        ("教师的教学态度", None),
        ("课程内容", None),
        ("本学期的收获", None),
    ],
)
def test_a_heading_tells_what_its_column_is_about(heading, topic):
    assert topic_of(heading) is topic


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("态度（1=非常满意，5=很不满意）", True),
        ("态度（1表示很不满意，5表示很满意）", False),
        ("请打分，5分为最高", False),
        ("Clarity (1 = strongly agree, 5 = strongly disagree)", True),
        ("Clarity (1 = poor, 5 = excellent)", False),
        ("1、教学态度好", None),
        ("1-很好地组织了讨论", None),
    ],
)
def test_a_legend_tells_which_end_is_best(heading, expected):
    assert low_is_best(heading) is expected


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("推荐程度（0-10）", (0, 10)),
        ("请按1~7分打分", (1, 7)),
        ("态度(20分)", (0, 20)),
        ("Q1-3", None),
        ("第1-8周的教学", None),
        ("1-12 教学态度", None),
    ],
)
def test_a_heading_can_state_its_range(heading, expected):
    assert stated_range(heading) == expected
