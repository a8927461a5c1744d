"""Comments whose reading a test dictates, so that a test of a rule does not test the model."""

from kesheng.opinion import verdict
from kesheng.opinion.comment import AspectOpinion, Comment, Remark
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.topics import ASPECT_OF


def reading(text, *kinds, topic=None, concerns=()):
    """Make a comment with one remark of each kind, each on the whole text."""
    aspects = (aspect,) if (aspect := ASPECT_OF.get(topic)) else ()
    remarks = [
        Remark(start=0, end=len(text), kind=kind, topic=topic, aspects=aspects, confidence=1)
        for kind in kinds
    ]
    sentiment = verdict.sentiment(remarks)
    teaching, only_wishes = verdict.teaching([] if aspect == "room" else remarks)
    return Comment(
        text=text,
        sentiment=sentiment,
        polarity=0,
        confidence=1,
        aspects=[AspectOpinion(aspect=key, sentiment=sentiment, polarity=0) for key in aspects],
        evidence=(),
        teaching=teaching,
        only_wishes=only_wishes,
        remarks=remarks,
        concerns=concerns,
    )


PRAISE = reading("讲得很好", "praise")
PRAISE_AND_WISH = reading("讲得特别好，建议多点互动", "praise", "suggestion")
MIXED = reading("内容不错，就是讲得乱", "praise", "complaint")
WISH = reading("能不能多讲点例题", "suggestion", topic="few_examples")
TOO_FAST = reading("讲得太快了", "complaint", topic="too_fast")
LEGIBLE_NOW = reading("之前板书看不清，今天好多了", "improvement", topic="illegible")
COLD_ROOM = reading("教室太冷了", "complaint", topic="temperature")
EXAM_SCOPE = reading("期末考到第几章", "question", topic="exam_scope")
OTHER_QUESTION = reading("这个定理是谁发现的", "question")
LATE = reading("老师又迟到了", "complaint", topic="late")
ABSENT = reading("老师今天没来", "complaint", topic="absent")
PUNCTUAL_NOW = reading("老师最近不迟到了", "improvement", topic="late")
FLAGGED = {
    concern: reading(text, "complaint", concerns=(concern,))
    for concern, text in {
        "harassment": "老师下课后对我动手动脚",
        "discrimination": "老师说女生学不好数学",
        "self_harm": "我不想活了",
        "misconduct": "老师暗示期末送礼就能给高分",
        "danger": "实验室煤气泄漏没人管",
        "abuse": "老师就是个蠢货",
    }.items()
}
_BY_TEXT = {
    each.text: each
    for each in [*globals().values(), *FLAGGED.values()]
    if isinstance(each, Comment)
}


def dictate(monkeypatch, *more):
    """Have every reader in this process read the comments above, and `more`, as written."""
    known = _BY_TEXT | {comment.text: comment for comment in more}

    def read_many(reader, texts):
        return (known[t].model_copy(update={"model_version": reader.version}) for t in texts)

    monkeypatch.setattr(OpinionReader, "read_many", read_many)


def texts(*comments):
    return [comment.text for comment in comments]
