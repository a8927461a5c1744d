import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.cleaning import survives_cleaning
from kesheng.text.normalize import normalize
from kesheng.text.segmenters import SEGMENTERS, segment
from kesheng.text.stop_words import corpus_stop_words


@pytest.mark.parametrize("segmenter", SEGMENTERS)
@given(text=st.text("老师讲得不很清楚課程，。 aB1", max_size=20))
def test_terms_are_unpunctuated_pieces_of_the_text(segmenter, text):
    terms = segment(text, segmenter)
    assert all(term.isalnum() and term in normalize(text) for term in terms)
    assert set("".join(terms)) == set(filter(str.isalnum, normalize(text)))


def test_the_modes_cut_differently():
    assert segment("清华大学") == ["清华大学"]
    assert {"清华", "大学", "清华大学"} <= set(segment("清华大学", "jieba-search"))
    assert segment("不好，水", "bigrams") == ["不", "不好", "好", "水"]


def test_cleaning_drops_repeats_short_comments_and_loose_characters():
    texts = ["老师讲课非常清楚", "老师讲课，非常清楚！", "太差了", "好好好好", "啊 的 了 吧 呢"]
    assert survives_cleaning(texts) == [True, False, False, False, False]


@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_negators_and_contrast_words_are_never_stop_words(segmenter):
    documents = [segment("老师的课，不是，没有，但是，不过", segmenter)] * 5
    stopped = corpus_stop_words(documents)
    assert "的" in stopped
    assert not stopped & {"不", "没", "但", "不是", "没有", "但是", "不过"}


def test_a_word_that_one_comment_repeats_is_no_stop_word():
    common = [f"w{n}" for n in range(40)]
    assert "哈" not in corpus_stop_words([common, common, ["哈"] * 100])
