import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.speech.writing import tidy


@pytest.mark.parametrize(
    ("written", "tidied"),
    [
        ("老師講得很好,謝謝!", "老师讲得很好，谢谢！"),
        ("為什麼照著書念?", "为什么照着书念？"),
        ("接著做", "接着做"),
        ("为什么講得這麼快", "为什么讲得这么快"),
        ("著名的乾隆，效果显著", "著名的乾隆，效果显著"),
        ("讲得不好 很无聊.", "讲得不好，很无聊。"),
        ("我打4.5分, 8:30上课", "我打4.5分，8:30上课"),
        ("这个 PPT, 字太小", "这个 PPT，字太小"),
        ("嗯...还行", "嗯……还行"),
        (",好,,。", "好，"),
        ("Hello, world.", "Hello, world."),
        ("很好\ufffd", "很好"),
        (" 。♪ ", ""),
    ],
)
def test_text_becomes_simplified_with_chinese_punctuation(written, tidied):
    assert tidy(written, space_between_han="，") == tidied


def test_word_gaps_go_only_between_chinese_characters():
    assert tidy("老师 讲 machine learning", space_between_han="") == "老师讲 machine learning"
    assert tidy("안녕 하세요", space_between_han="") == "안녕 하세요"


@given(st.text("不好很差a1 ,.!?，。…"))
def test_no_spoken_character_is_lost_or_added(text):
    tidied = tidy(text, space_between_han="，")
    assert list(filter(str.isalnum, tidied)) == list(filter(str.isalnum, text))
