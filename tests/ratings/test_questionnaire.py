import numpy as np
import pytest

from kesheng.errors import Ambiguous, BadInput
from kesheng.ratings.headings import Topic
from tests.ratings.sheets import ITEMS, WJX, asked, from_wjx, labelled, names, points, read, worded

POINTS = points(80)
UNITS = (POINTS - 1) / 4


@pytest.mark.parametrize(
    "scale",
    [
        "1,2,3,4,5",
        "1.0,2.0,3.0,４,5分",
        "-2,-1,0,1,2",
        "0,1,2,3,4",
        "E,D,C,b,A",
        "不及格,及格,中等,良好,优秀",
        "很差,差,一般,好,很好",
        "差,及格,中,良,优",
        "很不满意,不满意,一般,满意,很满意",
        "非常不满意,不满意,基本满意,满意,非常满意",
        "不满意,不太满意,一般,比较满意,非常满意",
        "完全不同意,不同意,不确定,同意,完全同意",
        "E.非常不符合,D.比较不符合,C.一般,B.比较符合,A.非常符合",
        "5.很不满意,4.不满意,3.一般,2.满意,1.很满意",
        "Strongly disagree,Disagree,Neither agree nor disagree,Agree,Strongly Agree",
        "从不,很少,有时,经常,总是",
        "★,★★,★★★☆☆,★★★★,5星",
        "0,25,50,75,100",
        "0%,25%,50%,75%,100%",
    ],
)
def test_every_way_to_write_five_points_reads_alike(scale):
    assert np.array_equal(read(ITEMS, worded(scale)).units, UNITS)


@pytest.mark.parametrize(
    ("words", "scores"),
    [
        ("好 较好 一般 较差 差", [100, 75, 50, 25, 0]),
        ("好 较好 一般 较差", [100, 75, 50, 25]),
        ("好 较好 一般", [100, 75, 50]),
        ("好 一般 较差 差", [100, 50, 25, 0]),
        ("好 较好 一般 很差", [100, 75, 50, 0]),
        ("很好 一般 较差 差", [100, 50, 25, 0]),
        ("好 中 差", [100, 50, 0]),
        ("满意 一般 不满意", [100, 50, 0]),
        ("满意", [100]),
        ("很满意 满意 一般 不满意", [100, 75, 50, 25]),
        ("满意 一般 不满意 很不满意", [75, 50, 25, 0]),
        ("良好 中等 及格", [75, 50, 25]),
    ],
)
def test_words_keep_their_places_when_some_are_missing(words, scores):
    found = read(["态度"], [[each] for each in words.split()] * 30)
    assert (100 * found.units[: len(scores), 0]).tolist() == scores


def test_a_few_answers_that_stop_at_a_plain_word_are_asked_about():
    header, rows = ["态度", "评分"], [["满意", 5], ["满意", 5], ["一般", 3], ["不满意", 1]]
    assert asked(header, rows) == ("态度", "best", ("满意", "非常满意"))
    assert read(header, rows, best="满意").units[:, 0].tolist() == [1, 1, 0.5, 0]
    assert read(header, rows, best="非常满意").units[:, 0].tolist() == [0.75, 0.75, 0.5, 0.25]


def test_a_wjx_export_gives_its_questions_and_nothing_else():
    header = [*WJX, "总分", "1、您的性别：", "2、您的年级", "3、您的学号", "4、请选择任课教师"]
    header += ["7、请评价：—教学态度", "7、教学内容", "7、教学方法", "7、课外辅导", "8、意见和建议"]
    rows = [
        [
            sum(row),
            1 + index % 2,
            1 + index % 4,
            f"00{index}",
            "王芳",
            *row,
            ["很好", "无", "讲得太快"][index % 3],
        ]
        for index, row in enumerate(POINTS.tolist())
    ]
    found = read(header, from_wjx(rows))
    assert names(found) == ITEMS
    assert np.array_equal(found.units, UNITS)
    assert found.reading.group == ["4、请选择任课教师"]
    assert set(found.reading.left_out) == {*header[:10], header[-1]}


@pytest.mark.parametrize("skip", ["", "(跳过)", "(空)", "-3", "-2", "不适用", "N/A"])
def test_a_skipped_answer_is_no_answer(skip):
    found = read(ITEMS, [[5, skip, 4, 4], [skip] * 4, [3, 3, 3, 5]])
    assert np.array_equal(
        found.units, [[1, np.nan, 0.75, 0.75], [0.5, 0.5, 0.5, 1]], equal_nan=True
    )
    assert found.rows.tolist() == [0, 2]


@pytest.mark.parametrize("others", [[1, 0, -1], [2, 1, 0], [2, 1, 1]])
def test_minus_two_is_an_answer_on_a_scale_around_zero(others):
    found = read(["态度", "内容"], zip([2, 1, -2], others, strict=True))
    assert found.units[:, 0].tolist() == [1, 0.75, 0]


def test_minus_two_is_a_skip_among_option_numbers():
    rows = from_wjx([[1, 1], [2, 1], [-2, 2]])
    assert np.isnan(read([*WJX, "态度", "内容"], rows, best="1").units[2, 0])


@pytest.mark.parametrize("count", [8, 80])
@pytest.mark.parametrize(("items", "best"), [(6 - POINTS, "1"), (POINTS, "5")])
def test_the_best_of_five_points_leaves_a_mark_out_of_ten_alone(items, best, count):
    marks = 2 * POINTS[:count, 0]
    found = read([*ITEMS, "课程打分(1-10)"], np.column_stack([items[:count], marks]), best=best)
    assert np.array_equal(found.units, np.column_stack([UNITS[:count], (marks - 1) / 9]))


def test_the_best_answer_holds_for_a_forms_other_option_numbers():
    found = read(["态度(1-5)", "内容(1-5)", "方法(1-7)"], [[1, 1, 1], [5, 5, 7]], best="1")
    assert found.units.tolist() == [[1, 1, 1], [0, 0, 0]]


def test_option_numbers_that_pile_up_at_one_are_asked_about():
    header, rows = [*WJX, *ITEMS], from_wjx(6 - POINTS)
    assert asked(header, rows) == ("教学态度", "best", ("1", "5"))
    found = read(header, rows, best="1")
    assert np.array_equal(found.units, UNITS)
    assert (found.reading.items[0].best, found.reading.items[0].worst) == ("1", "5")
    assert np.array_equal(read(header, rows, best="5").units, 1 - UNITS)


def test_letters_that_pile_up_at_e_are_asked_about():
    rows = worded("A,B,C,D,E", points(80, mean=4.4))
    assert asked(ITEMS, rows) == ("教学态度", "best", ("E", "A"))
    assert read(ITEMS, rows, best="e").units.mean() > 0.7


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        (["1、请评价（1=非常满意，5=很不满意）：—态度", "1、内容", "1、方法", "1、辅导"], None),
        ([*ITEMS, "总分"], POINTS.sum(axis=1)),
        ([*ITEMS, "总体评价"], worded("差,及格,中,良,优", POINTS[:, 0])),
    ],
    ids=["legend", "total", "worded grade"],
)
def test_the_file_can_show_that_one_is_best(header, extra):
    rows = 6 - POINTS if extra is None else np.column_stack([6 - POINTS, extra])
    assert np.array_equal(read(header, rows).units, UNITS)


def test_an_item_that_runs_against_the_others_is_asked_about():
    header, rows = [*ITEMS, "东拉西扯"], np.column_stack([POINTS, 6 - POINTS[:, 0]])
    assert asked(header, rows) == ("东拉西扯", "reverse", ("东拉西扯",))
    assert asked(header, rows, items=header) == asked(header, rows)
    assert np.array_equal(read(header, rows, reverse=["东拉西扯"]).units[:, 4], UNITS[:, 0])
    assert np.array_equal(read(header, rows, reverse=[]).units[:, 4], 1 - UNITS[:, 0])


def test_two_matrices_numbered_in_opposite_ways_are_asked_about():
    rows = np.column_stack([6 - POINTS[:, :2], POINTS[:, 2:]])
    assert asked(ITEMS, rows) == ("教学态度", "reverse", ("教学态度", "教学内容"))


def test_a_code_that_is_unrelated_to_the_ratings_is_asked_about():
    header = ["1、住宿情况", *(f"2、{item}" for item in ITEMS)]
    rows = np.column_stack([np.arange(200) % 5 + 1, points(200)])
    assert asked(header, rows) == (header[0], "items", tuple(header))
    assert names(read(header, rows, items=["教学态度..课外辅导"])) == ITEMS
    assert len(names(read(header, rows, items=header))) == 5


def test_unknown_words_are_asked_about():
    rows = worded("糟糕,不满意,一般,满意,超赞")
    column, option, choices = asked(ITEMS, rows)
    assert (column, option) == ("教学态度", "answers")
    assert "超赞" in choices
    found = read(ITEMS, rows, answers=["超赞", "满意", "一般", "不满意", "糟糕"])
    assert np.array_equal(found.units, UNITS)


@pytest.mark.parametrize("slip", ["55", "6", "缺"])
def test_a_slip_is_named_with_its_line(slip):
    rows = [*POINTS.tolist(), [5, slip, 4, 4]]
    assert asked(ITEMS, rows) == ("教学内容", "blank", (slip,))
    with pytest.raises(Ambiguous, match="line 82"):
        read(ITEMS, rows)
    assert np.isnan(read(ITEMS, rows, blank=[slip]).units[-1, 1])


def test_a_scale_that_nobody_tops_is_asked_about():
    rows = POINTS.clip(1, 4)
    assert asked(ITEMS, rows) == ("教学态度", "scale", ("1-4", "1-5"))
    assert read(ITEMS, rows, scale="1-4").units.max() == 1


def test_zero_among_five_points_is_asked_about():
    rows = [*POINTS.tolist(), [5, 0, 4, 4]]
    assert asked(ITEMS, rows) == ("教学内容", "scale", ("0-5", "1-5"))
    assert read(ITEMS, rows, scale="0-5").units[-1, 1] == 0
    assert np.isnan(read(ITEMS, rows, scale="1-5").units[-1, 1])


@pytest.mark.parametrize(
    ("header", "rows", "ranges"),
    [
        (["Q1", "Q2"], [[10, 4], [8, 5], [9, 3]], [(1, 10), (1, 10)]),
        (["态度", "内容"], [[1, 0], [1, -1]] * 50, [(-1, 1), (-1, 1)]),
        (["态度", "内容"], [[7, 6], [5, 5], [1, 6]], [(1, 7), (1, 7)]),
        (["态度(20分)", "内容（满分30）"], [[18, 27], [20, 25]], [(0, 20), (0, 30)]),
        (["态度", "内容", "课程打分"], [[5, 4, 92.5], [4, 4, 80]], [(1, 5), (1, 5), (0, 100)]),
    ],
)
def test_longer_scales_are_recognised(header, rows, ranges):
    assert [(item.low, item.high) for item in read(header, rows).reading.items] == ranges


def test_full_marks_are_full_however_few():
    header = ["态度(10分)", "板书(8分)", "内容(20分)", "仪表(5分)"]
    assert read(header, [[10, 8, 20, 5], [5, 4, 10, 3]]).units.tolist() == [[1] * 4, [0.5] * 4]
    assert asked(header, [[10, 8, 20, 4], [5, 4, 10, 0]])[:2] == ("仪表(5分)", "scale")


def test_a_group_number_is_no_rating():
    assert names(read(["组号", *ITEMS], np.column_stack([np.arange(80) % 5 + 1, POINTS]))) == ITEMS


def test_five_points_keep_their_scale_beside_one_mark_out_of_ten():
    found = read([*ITEMS, "请为课程打分"], np.column_stack([POINTS, 2 * POINTS[:, 0]]))
    assert [item.high for item in found.reading.items] == [5, 5, 5, 5, 10]


def test_codes_that_merely_look_like_ratings_are_left_out():
    rows = [["AB"[n % 2], 1 + n % 2, n * 7 % 40, *row] for n, row in enumerate(POINTS.tolist())]
    assert names(read(["组别", "是否推荐", "每周自习", *ITEMS], rows)) == ITEMS


def test_numbered_questions_leave_other_numbers_out():
    found = read(["difficulty", "Q1", "Q2", "Q3"], POINTS)
    assert names(found) == ["Q1", "Q2", "Q3"]
    assert names(read(["difficulty", "Q1", "Q2", "Q3"], POINTS, items=["q2..Q3"])) == ["Q2", "Q3"]


def test_unexplained_numbers_on_different_scales_are_asked_about():
    header, rows = ["studage", "lectage", "y"], [[8, 6, 5], [2, 1, 4], [6, 2, 3]]
    assert asked(header, rows) == (None, "items", tuple(header))


def test_the_overall_grade_is_an_item_only_when_it_is_alone():
    grades = worded("不及格,及格,中等,良好,优秀", POINTS[:, :1])
    assert names(read(["总体评价"], grades)) == ["总体评价"]
    found = read([*ITEMS, "总体评价"], np.hstack([POINTS, grades]))
    assert names(found) == ITEMS
    assert [found.overall.of(row) for row in range(80)] == [grade for (grade,) in grades]


@pytest.mark.parametrize(
    ("mark", "marks", "expected"),
    [
        ("教师工号", ["007", "7", "012", "013"], ["王芳（1）", "王芳（1）", "王芳（2）", "李明"]),
        (
            "开课学院",
            ["数学", "数学", "外语", "外语"],
            ["王芳（数学）"] * 2 + ["王芳（外语）", "李明"],
        ),
        ("学院", ["数学", "物理", "外语", "外语"], ["王芳"] * 3 + ["李明"]),  # the student's own
    ],
)
def test_teachers_of_one_name_are_told_apart(mark, marks, expected):
    rows = zip(["王芳", "王 芳", "王芳", "李明"], marks, [5, 4, 5, 3], strict=True)
    teachers = read(["教师姓名", mark, "评分"], rows).labels[Topic.TEACHER]
    assert [teachers.of(row) for row in range(4)] == expected


def test_a_year_and_a_term_column_make_one_term():
    rows = [["2025-2026", 1, 5], ["2024-2025", 2, 4], ["2024-2025", 1, 4]]
    terms = read(["学年", "学期", "评分"], rows).labels[Topic.TERM]
    assert terms.names == ["2024-2025-1", "2024-2025-2", "2025-2026-1"]


def test_two_teacher_columns_are_asked_about():
    header, rows = ["任课教师", "指导教师", *ITEMS], labelled(["王芳", "李明"], POINTS)
    assert asked(header, rows) == ("任课教师", "teacher", ("任课教师", "指导教师"))
    assert read(header, rows, teacher="指导教师").reading.group == ["指导教师"]


def test_teachers_left_blank_below_merged_cells_are_not_pooled_in_silence():
    rows = [["王芳" * (index == 0), *row] for index, row in enumerate(POINTS.tolist())]
    assert asked(["教师", *ITEMS], rows)[:2] == ("教师", "group")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"group": ["学号"]}, "could identify a student"),
        ({"group": ["来自IP"]}, "could identify a student"),
        ({"items": ["纪律"]}, "^评教.csv has no column '纪律'"),
        ({"best": "3"}, "not an end of the scale 1-5"),
        ({"best": "A"}, "not an end of the scale 1-5"),
        ({"scale": "five"}, "not a range"),
        ({"reverse": ["学号"]}, "not an item"),
        ({"items": ITEMS, "overall": ITEMS[0]}, "another use"),
    ],
)
def test_a_wrong_option_is_explained(options, cause):
    with pytest.raises(BadInput, match=cause):
        read(["学号", "来自IP", *ITEMS], labelled(["007", "192.0.2.7"], POINTS), **options)
