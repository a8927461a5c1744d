import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.settings import Settings
from kesheng.text.proofreading import proofread
from kesheng.text.spelling import Speller
from kesheng.transcription.language_model import language_model

SHIPPED = Speller()
COURSE = Speller(["剪力", "PyTorch"])


def unsure(texts):
    return [np.full(len(text), 0.7, np.float32) for text in texts]


def sure(texts):
    return [np.zeros(len(text), np.float32) for text in texts]


def ruling_out(word):
    return lambda texts: [
        each + 30 * (word in text) for text, each in zip(texts, unsure(texts), strict=True)
    ]


def read(text, ear=unsure, speller=SHIPPED):
    return proofread(text, ear, speller, language_model(Settings()))


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("老师的生音太小了", "老师的声音太小了"),
        ("这道提我还是没看懂", "这道题我还是没看懂"),
        ("图书管晚上十点关门", "图书馆晚上十点关门"),
        ("下课以后大家诽长高兴", "下课以后大家非常高兴"),
        ("请在讲以遍这个公式", "请再讲一遍这个公式"),
    ],
)
def test_a_doubted_homophone_is_put_right(heard, meant):
    assert read(heard) == meant


@pytest.mark.parametrize(
    "text",
    [
        "由此可见，这门课讲得很好",
        "说好的习题课又取消了",
        "作业不多，考试也不难",
        "它们讲得太快了",
    ],
)
def test_a_right_sentence_stands_however_much_it_is_doubted(text):
    assert read(text) == text


def test_what_the_recogniser_is_sure_of_or_rules_out_stays():
    assert read("老师的生音太小了", sure) == "老师的生音太小了"
    assert "声" not in read("老师的生音太小了", ruling_out("声"))


@pytest.mark.parametrize(
    "text", ["我完全听布懂", "每节课都很好，没节课都很好", "一共有三是个人", "这四我最喜欢的课"]
)
def test_the_language_cannot_overrule_a_negation_or_a_number(text):
    def facts(reading):
        return [(at, each) for at, each in enumerate(reading) if each in "不没三四十"]

    assert facts(read(text)) == facts(text)


def test_a_courses_term_wins_only_where_the_course_has_it():
    assert read("先求出梁上的减力和弯矩", speller=COURSE) == "先求出梁上的剪力和弯矩"
    assert read("我今天投了三份简历", speller=COURSE) == "我今天投了三份简历"


def test_an_english_term_is_taken_unless_the_sound_is_against_it():
    assert read("我们用Pytouch来写", speller=COURSE) == "我们用PyTorch来写"
    assert read("我们用Python来写", ruling_out("PyTorch"), COURSE) == "我们用Python来写"


@pytest.mark.parametrize("text", ["老师说this is not right", "先学deep learning", "用Node.js来写"])
def test_english_beside_other_english_stays(text):
    assert read(text, sure, Speller(["Note", "Rights", "deep learning", "Node.js"])) == text


def test_the_dictionary_alone_mends_what_is_no_word():
    assert proofread("他参加了竞表赛", unsure, SHIPPED, None) == "他参加了锦标赛"


@settings(max_examples=30)
@given(st.text("老师生音不布没每三山是十，1 𠮷😀İ[", min_size=1, max_size=40))
def test_any_text_keeps_its_length_its_marks_its_negations_and_its_numbers(text):
    for before, after in zip(text, read(text), strict=True):
        assert before == after or set(before + after).isdisjoint("不没三十，1 😀İ[")
