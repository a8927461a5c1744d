"""The points that a comment makes, as stretches of its text that a teacher can be shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kesheng.opinion.comment import Remark, RemarkKind, Sentiment
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import OPENERS, TURNS, Clause
from kesheng.text.scope import Scope

_WH = "(什么|啥|怎么|哪|谁|多少|几)"
_ASKS = re.compile(
    f"{_WH}|是不是|有没有|会不会|要不要|用不用|是否|如何|怎样|多久|[?吗]$|[了名课考交]不$|了没有?$"
)
# These words ask nothing in 不知道说什么, 多少都行 and 讲了几道题.
_DOES_NOT_ASK = re.compile(
    f"(不管|无论|没|不知道说|不怎么).{{0,3}}{_WH}|{_WH}.{{0,3}}[都也]|[了好这那前十]几|几乎"
)
# These only announce a question, and belong to the clause that asks it.
_ANNOUNCES = re.compile("(老师)?我?(请问|想问|想请问|问)(一?下)?(老师|您|助教)?(一?个问题)?")


@dataclass(slots=True)
class _Point:
    start: int
    end: int
    kind: RemarkKind
    aspects: Sequence[str]
    chance: float


def find_remarks(
    judgements: Sequence[Judgement], aspects: Sequence[Sequence[str]], sentiment: Sentiment
) -> tuple[Remark, ...]:
    """`aspects` are those of each judgement's clause."""
    return tuple(
        Remark(
            start=point.start,
            end=point.end,
            kind=point.kind,
            aspects=tuple(point.aspects),
            confidence=min(point.chance, 1.0),
        )
        for point in _points(judgements, aspects, sentiment)
    )


def _points(
    judgements: Sequence[Judgement], aspects: Sequence[Sequence[str]], sentiment: Sentiment
) -> Iterator[_Point]:
    point: _Point | None = None
    lead_in: Clause | None = None  # 那个作业, before 太多了
    for index, (judgement, keys) in enumerate(zip(judgements, aspects, strict=True)):
        clause, kind = judgement.clause, _kind(judgement, sentiment)
        first, end = clause.words[0], clause.words[-1].end
        goes_on = not clause.opens_sentence and first.role not in TURNS
        chance = _chance(judgement)
        if point and kind == point.kind and goes_on and set(keys) <= set(point.aspects):
            point.end, point.chance = end, max(point.chance, chance)
            continue
        if point:
            yield point
        point = None
        if kind:
            led = lead_in and goes_on and (kind == "question" or keys == aspects[index - 1])
            point = _Point(_start(lead_in if led and lead_in else clause), end, kind, keys, chance)
        lead_in = clause if kind is None and judgement.label == "neutral" else None
    if point:
        yield point


def _kind(judgement: Judgement, sentiment: Sentiment) -> RemarkKind | None:
    if judgement.label == "neutral":
        return "question" if _is_question(judgement.clause) else None
    if not judgement.supports(sentiment):
        return None
    if judgement.label == "positive":
        return "praise"
    return "suggestion" if Scope.WISHED in judgement.clause.scopes else "complaint"


def _is_question(clause: Clause) -> bool:
    if len(clause.words) < 2 or Scope.ASIDE in clause.scopes or _ANNOUNCES.fullmatch(clause.text):
        return False
    if Scope.ASKED in clause.scopes:
        return True
    return bool(_ASKS.search(clause.text)) and not _DOES_NOT_ASK.search(clause.text)


def _chance(judgement: Judgement) -> float:
    if judgement.label == "neutral":
        return max(0.0, 1 - judgement.praise - judgement.complaint)
    return max(judgement.praise, judgement.complaint)


def _start(clause: Clause) -> int:
    """A quote stands better without its 但是."""
    words = clause.words
    return words[1].start if words[0].role in OPENERS and len(words) > 1 else words[0].start
