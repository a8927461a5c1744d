from itertools import chain

import pytest

from kesheng.lectures.retiming import retimed
from kesheng.lectures.wording import corrections_in, replaced, reword
from kesheng.speech.subtitles import cues
from kesheng.speech.timing import TimedSegment
from kesheng.store.speech_schema import LectureRow, PassageRow

# Four characters in a second, a pause of two seconds, and four more.
SPANS = (
    *((10 + n / 4, 10.25 + n / 4) for n in range(4)),
    (11, 11),
    *((13 + n / 4, 13.25 + n / 4) for n in range(4)),
)
HEARD = TimedSegment(9.8, 14.2, "先看复业，再看例题", SPANS)


@pytest.mark.parametrize(
    ("text", "times_s"),
    [
        ("先看傅里叶变换，再看例题", [(10, 11.15), (13, 14.15)]),
        ("先看Fourier，再看例题。", [(10, 11.15), (13, 14.15)]),
        ("看，再看例题", [(10.25, 10.65), (13, 14.15)]),
        ("先看复业，再来看一看例题", [(10, 11.15), (13, 14.15)]),
        ("再看例题", [(13, 14.15)]),
        ("甲乙丙丁戊己，庚辛壬癸子丑", [(10, 11.15), (13, 14.15)]),
    ],
)
def test_subtitles_keep_their_times_when_an_edit_changes_the_length(text, times_s):
    spans = retimed(HEARD, text)

    shown = cues([TimedSegment(9.8, 14.2, text, tuple(spans))])

    assert list(chain(*spans)) == sorted(chain(*spans))
    assert all(
        end_s > start_s
        for (start_s, end_s), each in zip(spans, text, strict=True)
        if each.isalnum()
    )
    assert [(round(cue.start_s, 2), round(cue.end_s, 2)) for cue in shown] == times_s


def test_a_gap_can_be_filled_in_and_restored():
    lecture = LectureRow(gap_count=1, revision=1)
    gap = PassageRow(start_s=1, end_s=3, text=None, spans=[])

    reword(lecture, gap, "下课")
    assert (gap.spans, gap.heard, lecture.gap_count) == ([(1, 2), (2, 3)], None, 0)
    reword(lecture, gap, gap.heard)
    assert (gap.spans, gap.text, lecture.gap_count) == ([], None, 1)


@pytest.mark.parametrize(
    ("text", "wrong", "right", "expected"),
    [
        ("傅里变换和傅里叶级数", "傅里", "傅里叶", ("傅里叶变换和傅里叶级数", 1)),
        ("sin里的in", "in", "ln", ("sin里的ln", 1)),
        ("5个，15个，5.2和2.5", "5", "6", ("6个，15个，5.2和2.5", 1)),
        ("矩阵阵和矩阵", "矩阵阵", "矩阵", ("矩阵和矩阵", 1)),
        ("a.c和abc", "a.c", r"\1", (r"\1和abc", 1)),
    ],
)
def test_a_replacement_leaves_alone_what_only_contains_the_wrong_words(
    text, wrong, right, expected
):
    assert replaced(text, wrong, right) == expected


def test_an_edit_is_offered_as_whole_words():
    edit = "这个矩证的特征直，用Tayler展开", "这个矩阵的特征值，用Taylor展开"

    assert list(corrections_in(*edit)) == [
        ("矩证", "矩阵"),
        ("特征直", "特征值"),
        ("Tayler", "Taylor"),
    ]
