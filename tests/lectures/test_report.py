import pytest

from kesheng.lectures.report import LectureReport, report_on
from kesheng.speech.timing import TimedTranscript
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
    ],
)
def test_questions_are_found_by_mark_or_by_wording(text, questions):
    report = report_on(TimedTranscript((spoken(text),), 10))
    assert [(question.at_s, question.text) for question in report.questions] == questions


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
