from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.speech.subtitles import cues
from kesheng.speech.timing import TimedSegment
from tests.speech.timed import spoken


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("今天讲机会成本，先看一个例子。", ["今天讲机会成本，", "先看一个例子。"]),
        ("好，我们上课。对。坐下", ["好，我们上课。", "对。", "坐下"]),
        ("机器是有限的|汽车多了", ["机器是有限的", "汽车多了"]),
        ("他说“这个不考。”大家都笑了", ["他说“这个不考。”", "大家都笑了"]),
        ("在8:30测得3.5米", ["在8:30测得3.5米"]),
        ("甲" * 9 + "Transformer" + "乙" * 8, ["甲" * 9, "Transformer" + "乙" * 8]),
        ("这个叫做|machine |learning|也就是学习", ["这个叫做machine learning也就是学习"]),
        ("Dr. Li has never been to the museum. 对", ["Dr. Li has never been to the museum.", "对"]),
        ("甲" * 8 + "deep learning" + "乙" * 9, ["甲" * 8 + "deep learning", "乙" * 9]),
        ("甲" * 20 + "。", ["甲" * 12, "甲" * 8 + "。"]),
    ],
)
def test_lines_break_at_clauses_and_never_inside_a_latin_word(text, lines):
    assert [cue.text for cue in cues([spoken(text)])] == lines


@given(st.lists(st.text("课堂的好ab1，。？“”. |", max_size=90), max_size=3), st.floats(0, 0.5))
def test_any_text_is_shown_whole_in_short_lines_one_after_another(texts, character_s):
    segments = [spoken(text, 50 * index, character_s) for index, text in enumerate(texts)]
    shown = cues(segments)
    assert "".join(cue.text for cue in shown).replace(" ", "") == "".join(
        segment.text for segment in segments
    ).replace(" ", "")
    for cue in shown:
        assert 0 < sum(20 if letter.isascii() else 42 for letter in cue.text) <= 20 * 42
        assert cue.start_s < cue.end_s
    assert all(cue.end_s <= following.start_s for cue, following in pairwise(shown))


@given(st.lists(st.tuples(st.integers(1, 45), st.sampled_from(["，", "。|", "|"])), max_size=4))
def test_a_line_is_shown_while_it_is_spoken_and_never_starts_with_a_mark(clauses):
    text = "".join("课" * length + end for length, end in clauses)
    segment, position = spoken(text, 7), 0
    for cue in cues([segment]):
        assert cue.text[0].isalnum()
        assert cue.start_s == segment.spans[position][0]
        position += len(cue.text)
        assert 0 <= cue.end_s - segment.spans[position - 1][1] < 0.2


def test_a_long_clause_with_no_pause_is_cut_between_words():
    text = "马克思主义基本原理这门课程主要研究人类社会发展规律"
    spans = tuple((at / 5, (at + 1) / 5) for at in range(len(text)))
    first, _ = cues([TimedSegment(0, 5, text, spans)])
    assert first.text.endswith(("这门", "课程", "主要"))
