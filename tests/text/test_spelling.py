import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.spelling import Speller

SHIPPED = Speller()
COURSE = Speller(["熵增", "剪力", "骈文", "权利", "重积分", "PyTorch", "布朗运动"])


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("私政科的课剑很好", "思政课的课件很好"),
        ("版书很乱，客间也不休息", "板书很乱，课间也不休息"),
        ("唯物使官没讲透", "唯物史观没讲透"),
        ("ppt太花了", "PPT太花了"),
    ],
)
def test_shipped_terms_are_respelled(heard, meant):
    assert SHIPPED.correct(heard) == meant


@pytest.mark.parametrize(
    "text",
    [
        "由此可见，这门课讲得很好",
        "课程设置合理，课是好课",
        "老师很负责任，中文字幕也清楚",
        "我投了简历，权力不等于权利",
        "这是不朗运动",
    ],
)
def test_what_is_right_as_it_stands_is_left_alone(text):
    assert COURSE.correct(text) == text


def test_a_courses_terms_are_its_own():
    assert COURSE.correct("商增和虫积分，用pytorch算") == "熵增和重积分，用PyTorch算"
    assert SHIPPED.correct("商增") == "商增"


def test_other_words_are_left_to_an_engine_that_can_listen_again():
    assert SHIPPED.correct("他参加了竞表赛") == "他参加了竞表赛"


@given(st.text("私政科课剑不布朗运动没美商增，a1 𠮷😀", max_size=30))
def test_no_character_is_added_or_lost_and_no_negation_changes(text):
    for before, after in zip(text, COURSE.correct(text), strict=True):
        assert before == after or set(before + after).isdisjoint("不没")
