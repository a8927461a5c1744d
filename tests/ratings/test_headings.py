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
        *((each, Topic.BACKGROUND) for each in ("组号", "小组", "组别", "班号", "班", "Group No.")),
        ("2、您所在的小组", Topic.BACKGROUND),
        ("小组讨论", None),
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
        ("请打分（1-5代表很不满意、不满意、一般、满意、很满意）", False),
        ("请打分（1-5代表非常满意、满意、一般、不满意、很不满意）", True),
        ("请打分（5-1代表非常满意、满意、一般、不满意、很不满意）", False),
        ("请打分（1~5分别表示从“很不满意”到“很满意”）", False),
        ("请打分（1、2、3、4、5依次为很好、好、一般、差、很差）", True),
        ("请打分（1到10分，由低到高）", False),
        ("态度（A-E代表优秀、良好、中等、及格、不及格）", True),
        ("态度（A-E：A=很不满意）", False),
        ("态度（1-2表示满意，4-5表示不满意）", True),
        ("请打分（1-5，5为最高）", False),
        ("Clarity (1 to 5 = strongly disagree to strongly agree)", False),
        ("请打分（1-5代表很不满意等）", None),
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
        ("板书(8分)", (0, 8)),
        ("态度（满分10分）", (0, 10)),
        ("态度（5分）", (1, 5)),
        ("态度（7分制）", (1, 7)),
        ("态度：差(2分)，好(4分)", None),
        ("Q1-3", None),
        ("第1-8周的教学", None),
        ("1-12 教学态度", None),
    ],
)
def test_a_heading_can_state_its_range(heading, expected):
    assert stated_range(heading) == expected
