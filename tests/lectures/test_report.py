import pytest

from kesheng.lectures.report import LectureReport, report_on
from kesheng.speech.timing import TimedSegment, TimedTranscript
from tests.speech.timed import spoken


def test_pace_counts_speaking_time_alone():
    segments = spoken("课" * 40, 10, 0.25), spoken("课" * 40, 130, 0.5)
    report = report_on(TimedTranscript(segments, 170))
    assert (report.speaking_s, report.silent_s, report.characters_per_minute) == (30, 140, 160)
    assert [step.characters_per_minute for step in report.pace] == [240, None, 120]
    assert LectureReport.model_validate_json(report.model_dump_json()) == report


def test_a_silent_recording_has_a_report():
    report = report_on(TimedTranscript((), 3 * 3600))
    assert (report.silent_s, report.characters_per_minute, len(report.pace)) == (10_800, None, 30)


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("好。你看书，还是旅游？想一想", [(0.2, "你看书，还是旅游？")]),
        ("听懂了吗，为什么会这样", [(0, "听懂了吗？"), (1, "为什么会这样？")]),
        ("北京在哪里。这是第几种", [(0, "北京在哪里？"), (1.2, "这是第几种？")]),
        ("放在哪里都行", []),
        ("还要看放弃了什么。", []),
        ("我不知道答案是什么", []),
        ("这很简单，对吧，就是这样是不是啊", []),
        ("我们来看看为什么会这样", []),
        pytest.param(
            "懂了吗，" + "同学" * 99 + "不管谁" + "帮" * 99 + "也好", [(0, "懂了吗？")], id="a loop"
        ),
        pytest.param("懂了吗，" + "好" * 99, [(0, "懂了吗？")], id="a loop of one word"),
        ("大家有没有想过，天为什么是蓝的", [(0, "大家有没有想过，天为什么是蓝的？")]),
        ("他说的对不对", [(0, "他说的对不对？")]),
        ("它有多重|十克", [(0, "它有多重？")]),
    ],
)
def test_questions_are_found_by_mark_or_by_wording(text, questions):
    report = report_on(TimedTranscript((spoken(text),), 10))
    assert [(question.at_s, question.text) for question in report.questions] == questions


def test_a_wait_lasts_until_the_next_word_and_a_long_pause_breaks_the_talk():
    segments = (
        spoken("为什么会这样，大家想一想"),
        spoken("它是正数吗|是的，那么零呢", 7),
        TimedSegment(12, 20, "", ()),  # not recognised
        spoken("课" * 20, 30),
        spoken("课" * 20 + "，谁来说一下", 37),
    )
    report = report_on(TimedTranscript(segments, 60))
    waits = [(question.kind, question.wait_s) for question in report.questions]
    assert waits == [("open", 4.2), ("closed", 0.5), ("closed", None), ("open", None)]
    assert (report.median_wait_s, report.long_wait_count, report.open_question_count) == (2.4, 1, 2)
    assert (report.longest_talk.start_s, report.longest_talk.end_s) == (30, 43.2)


def test_the_outline_is_cut_where_the_subject_changes():
    subjects = ["矩阵和向量"] * 8 + ["导数和函数"] * 12 + ["概率和方差"] * 6
    segments = tuple(spoken(f"这里有{each}", 20 * at) for at, each in enumerate(subjects))
    outline = report_on(TimedTranscript(segments, 600)).outline
    assert [(section.start_s, set(section.terms)) for section in outline] == [
        (0, {"矩阵", "向量"}),
        (160, {"导数", "函数"}),
        (400, {"概率", "方差"}),
    ]


def test_key_terms_are_repeated_nouns_with_their_times():
    segments = (
        spoken("同学们，我们看光合作用和GDP"),
        spoken("光合作用，同学们，我们看GDP和叶子", 60),
    )
    terms = report_on(TimedTranscript(segments, 70)).key_terms
    assert {term.term: term.times_s for term in terms} == {
        "光合作用": [1.5, 60],
        "GDP": [2.8, 62.5],
    }
