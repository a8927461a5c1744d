import pytest

from kesheng.opinion.answers import as_answer
from kesheng.opinion.questions import Asks, asked_by
from kesheng.opinion.reader import bundled_reader

IMPROVE, SUGGEST, LIKE = "最需要改进的地方是什么？", "你有什么建议？", "你最喜欢什么？"


def answer(question, text):
    reader = bundled_reader()
    return as_answer(asked_by(question), reader.read(text), reader)


@pytest.mark.parametrize(
    ("asks", "questions"),
    [
        (Asks.FAULTS, "不足之处|你最不满意的是什么|改进建议|What did you like least?"),
        (Asks.SUGGESTIONS, "为了改进教学，请留下你的建议|What would you change?"),
        (Asks.PRAISE, "优点|希望老师继续保持的是|What did you like best?"),
        (None, "评价与建议|优点与不足|满意度|你是否满意|Comments and suggestions|评价"),
    ],
)
def test_a_question_asks_for_one_side_or_for_none(asks, questions):
    assert set(map(asked_by, questions.split("|"))) == {asks}


@pytest.mark.parametrize(
    ("question", "text", "remarks"),
    [
        (IMPROVE, "老师的态度", [("complaint", "attitude")]),
        (IMPROVE, "作业量、课堂互动", [("complaint", "workload"), ("complaint", "interaction")]),
        (SUGGEST, "师生交流", [("suggestion", "interaction")]),
        (LIKE, "上课节奏", [("praise", "pace")]),
    ],
)
def test_a_bare_topic_takes_the_side_of_its_question(question, text, remarks):
    read = answer(question, text)
    assert [(remark.kind, *remark.aspects) for remark in read.remarks] == remarks
    assert read.teaching == read.sentiment == ("positive" if question == LIKE else "negative")
    assert read.text == text


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (IMPROVE, "没有，老师讲得很好"),
        (IMPROVE, "讲课生动，我很喜欢"),
        (IMPROVE, "无"),
        (SUGGEST, "老师讲课认真"),
        (LIKE, "作业太多"),
        (LIKE, "没有"),
        (LIKE, "老师多次对女生动手动脚"),
        ("评价与建议", "老师的态度"),
    ],
)
def test_what_speaks_for_itself_stays_as_it_was_read(question, text):
    assert answer(question, text) == bundled_reader().read(text)
