"""A scale is the form's, whichever of its points were chosen."""

from itertools import combinations

import numpy as np
import pytest

from tests.ratings.sheets import asked, read

SEVEN = [
    "Strongly disagree,Disagree,Slightly disagree,Neutral,Slightly agree,Agree,Strongly agree",
    "Very dissatisfied,Dissatisfied,Somewhat dissatisfied,Neutral,Somewhat satisfied,Satisfied,"
    "Very satisfied",
    "完全不同意,不同意,有点不同意,中立,有点同意,同意,完全同意",
    "非常不满意,不满意,比较不满意,一般,比较满意,满意,非常满意",
    "非常不符合,比较不符合,有点不符合,不确定,有点符合,比较符合,非常符合",
    "非常不满意,很不满意,不满意,一般,满意,很满意,非常满意",
]
FOUR_AND_SIX = [
    "非常不同意,不同意,同意,非常同意",
    "从不,偶尔,经常,总是",
    "Strongly disagree,Disagree,Slightly disagree,Slightly agree,Agree,Strongly agree",
    "完全不同意,不同意,基本不同意,基本同意,同意,完全同意",
]


def places(form, unchosen=(), times=1, **options):
    """Return where each answer is read to be on the form, and where it is."""
    words = form.split(",")
    chosen = [at for at in range(len(words)) if at not in unchosen]
    found = read(["态度"], [[words[at]] for at in chosen] * times, **options)
    return (found.units[: len(chosen), 0] * (len(words) - 1)).round(6).tolist(), chosen


@pytest.mark.parametrize("form", SEVEN)
def test_seven_points_stay_seven_without_any_one_of_them(form):
    for unchosen in [(), *combinations(range(7), 1)]:
        found, expected = places(form, unchosen)
        assert found == expected


@pytest.mark.parametrize("form", SEVEN[:5])
@pytest.mark.parametrize("unchosen", [(0, 1), (0, 3)])
def test_seven_points_stay_seven_without_two(form, unchosen):
    found, expected = places(form, unchosen)
    assert found == expected


@pytest.mark.parametrize(
    ("form", "unchosen"),
    [
        (SEVEN[0], (0, 1, 2)),
        (SEVEN[2], (0, 1, 2, 3)),
        ("从不,很少,偶尔,有时,经常,总是", (0,)),
        ("Never,Rarely,Occasionally,Sometimes,Often,Usually,Always", (0,)),
        ("Never,Rarely,Sometimes,Often,Always", (0, 4)),
        ("不满意,不太满意,基本满意,满意,非常满意", ()),
        ("不满意,一般,比较满意,满意,非常满意", ()),
        ("很不满意,不太满意,一般,满意,非常满意", (0,)),
        ("Poor,Fair,Good,Very good,Excellent", (0,)),
        (
            "Not at all helpful,Slightly helpful,Moderately helpful,Very helpful,Extremely helpful",
            (),
        ),
    ],
)
def test_other_forms_keep_their_length(form, unchosen):
    found, expected = places(form, unchosen, times=30)
    assert found == expected


@pytest.mark.parametrize("form", FOUR_AND_SIX)
@pytest.mark.parametrize("unchosen", [(), (0,)])
def test_a_middle_that_many_would_have_chosen_was_not_offered(form, unchosen):
    for told in ({"times": 60}, {"points": form.count(",") + 1}):
        found, expected = places(form, unchosen, **told)
        assert found == expected


def test_a_middle_that_a_few_passed_over_is_asked_about():
    rows = [[word] for word in FOUR_AND_SIX[0].split(",")] * 8
    assert asked(["态度"], rows) == ("态度", "points", ("4", "5"))
    assert read(["态度"], rows, points=5).units[:4, 0].tolist() == [0, 0.25, 0.75, 1]


def test_two_questions_may_word_their_ends_differently():
    forms = "很不满意,不满意,一般,满意,很满意", "非常不满意,不满意,一般,满意,非常满意"
    found = read(["态度", "内容"], np.transpose([each.split(",") for each in forms]))
    assert found.units.T.tolist() == [[0, 0.25, 0.5, 0.75, 1]] * 2


@pytest.mark.parametrize("legend", ["1=很差，7=很好", "1-7代表很差到很好", "1-7分"])
def test_a_matrix_states_its_range_once(legend):
    found = read([f"1、请评价（{legend}）—态度", "1、内容"], [[4, 5], [5, 4]])
    assert [str(each.detail) for each in found.account.columns] == [
        "best 7, worst 1, counted as 1–7"
    ] * 2


def test_the_place_of_a_pass_is_asked_until_the_grades_show_the_form():
    five, four = "不合格,基本合格,合格,良好,优秀", "不合格,合格,良好,优秀"
    assert asked(["态度"], [["合格"], ["良好"], ["优秀"]])[1:] == ("points", ("4", "5"))
    for found, expected in (
        places(five, [0, 1], points=5),
        places(five, [0]),
        places(four, [0], points=4),
        places(four, times=50),
        places("不合格,合格,中等,良好,优秀"),
    ):
        assert found == expected


def test_seven_frequencies_stay_seven_without_never():
    found, expected = places("Never,Very rarely,Rarely,Sometimes,Often,Very often,Always", [0])
    assert found == expected


def test_numbers_between_worded_ends_are_seven_points_or_a_question_of_order():
    rows = [["非常同意", "非常同意", 6], [6, 5, 5], [5, "非常同意", 4], ["非常不同意", 3, 2]]
    found = read(["态度", "内容", "方法"], rows)
    assert (1 + 6 * found.units).round().tolist() == [[7, 7, 6], [6, 5, 5], [5, 7, 4], [1, 3, 2]]
    assert asked(["态度"], [["非常同意"], [8], [7], [5]])[1] == "answers"
