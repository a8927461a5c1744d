from kesheng.speech.export import FORMATS
from kesheng.speech.timing import TimedTranscript
from tests.speech.timed import spoken


def render(extension, *segments):
    return FORMATS[extension](TimedTranscript(segments, 4000))


def test_subtitles_are_timed_in_each_formats_own_way():
    segments = spoken("大家好。", 59.9996), spoken("下课。", 3723)
    assert render("srt", *segments) == (
        "1\n00:01:00,000 --> 00:01:00,900\n大家好。\n\n2\n01:02:03,000 --> 01:02:03,650\n下课。\n\n"
    )
    assert render("vtt", segments[1]) == "WEBVTT\n\n01:02:03.000 --> 01:02:03.650\n下课。\n\n"


def test_text_never_becomes_markup():
    segment = spoken("<b>a&b-->{c}")
    assert render("vtt", segment).splitlines()[3] == "&lt;b&gt;a&amp;b--&gt;{c}"
    assert render("srt", segment).splitlines()[2] == "＜b＞a&b--＞｛c｝"
