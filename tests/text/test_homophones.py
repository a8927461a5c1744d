import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.opinion.model import BUNDLED_MODEL, OpinionModel
from kesheng.text.homophones import Homophones
from kesheng.text.lexicon import TELLING_WORDS
from kesheng.text.usage import Usage
from kesheng.text.words import shared_segmenter


@pytest.fixture(scope="module")
def repair():
    model, segmenter = OpinionModel.load(BUNDLED_MODEL), shared_segmenter()
    usage = Usage(model.sightings(), TELLING_WORDS, segmenter.chance)
    homophones = Homophones(usage, model.familiar_pairs)
    return lambda text: homophones.repair(text, segmenter.cut(text))


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("老师语宿太快", "老师语速太快"),
        ("贝克很用心", "备课很用心"),
        ("就是早本宣课", "就是照本宣科"),
        ("ppt还行,习题讲戒胎藏粗。", "ppt还行,习题讲解太仓促。"),  # across words, and z for zh
        ("复习体港恨又绑珠", "复习提纲很有帮助"),  # slips that would pass alone
        ("有电视汪,不是很宠实", "有点失望,不是很充实"),
        ("节奏脱踏", "节奏拖沓"),  # 沓 alone is read da
    ],
)
def test_slips_are_respelled(repair, heard, meant):
    assert repair(heard) == meant


@pytest.mark.parametrize(
    "typed", ["课间太短", "链表怎么遍历", "今年是建党一百周年", "很不幸没选上", "理论性偏强"]
)
def test_typed_words_are_left_alone(repair, typed):
    assert repair(typed) == typed


def test_a_slip_far_into_a_long_text_is_found_and_the_rest_is_kept(repair):
    typed = "下周考试。" * 40
    assert repair(f"内容很宠实。{typed}语宿太快") == f"内容很充实。{typed}语速太快"


@given(text=st.lists(st.sampled_from(["宠实", "语宿", *"布不没眉清楚很好,a あ𠀀"])).map("".join))
def test_offsets_punctuation_and_negators_are_kept(repair, text):
    for heard, meant in zip(text, repair(text), strict=True):
        assert heard == meant or {heard, meant}.isdisjoint("不没,a あ𠀀")
