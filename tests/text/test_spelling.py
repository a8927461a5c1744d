import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.glossary import NEGATING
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
    assert COURSE.correct(text, doubt=0.3) == text


def test_a_courses_terms_are_its_own():
    assert COURSE.correct("商增和虫积分，用pytorch算") == "熵增和重积分，用PyTorch算"
    assert SHIPPED.correct("商增") == "商增"


def test_other_words_change_only_for_an_engine_that_doubts():
    assert SHIPPED.correct("他参加了竞表赛") == "他参加了竞表赛"
    assert SHIPPED.correct("他参加了竞表赛", doubt=0.3) == "他参加了锦标赛"


@pytest.mark.parametrize(
    ("text", "suspects"),
    [("先画简历图", ["剪力"]), ("和平文很像", ["骈文"]), ("用Pytouch", ["PyTorch"]), ("剪力", [])],
)
def test_a_term_that_only_the_sound_can_settle_is_a_suspect(text, suspects):
    assert COURSE.suspects(text) == suspects


@pytest.mark.parametrize(
    ("text", "rivals", "chosen"),
    [
        (
            "今天的食盐很有觑",
            [("今天的实验很有觑", 0.2), ("今天的食盐很有趣", 1)],
            "今天的实验很有趣",
        ),
        ("今天的食盐很有趣", [("今天的实验很有趣", 5)], "今天的食盐很有趣"),
        ("今天的实验很有趣", [("今天的食盐很有趣", 0)], "今天的实验很有趣"),
        ("先讲平文", [("先讲骈文。", 1), ("先讲骈文", 1)], "先讲骈文"),
        ("讲得布错", [("讲得不错", 0)], "讲得布错"),
        ("第三章", [("第3章", 0), ("第三", 0), ("", 0)], "第三章"),
    ],
)
def test_a_rival_reading_lends_words_that_are_enough_likelier(text, rivals, chosen):
    assert COURSE.choose(text, rivals) == chosen


READINGS = st.text("私政科课剑不布朗运动没美商增，a1 𠮷😀", max_size=30)


@given(READINGS, st.lists(st.tuples(READINGS, st.floats(0, 3)), max_size=4), st.floats(0, 1))
def test_no_character_is_added_or_lost_and_no_negation_changes(text, rivals, doubt):
    corrected = COURSE.correct(COURSE.choose(text, rivals), doubt)
    for before, after in zip(text, corrected, strict=True):
        assert before == after or NEGATING.isdisjoint(before + after)
