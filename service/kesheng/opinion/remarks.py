"""The points that a comment makes, as stretches of its text that a teacher can be shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kesheng.opinion.comment import Remark, RemarkKind, Sentiment
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import OPENERS, TURNS, Clause
from kesheng.text.lexicon import JUDGEMENTS, Role

# 什么 and 多少 ask nothing in 没什么特别的 and 多少都行.
_NOT_ASKING = re.compile(
    "(不知道|不管|无论|没有?|不).{0,3}(什么|啥|怎么|哪|谁|多少)|(什么|啥|怎么|哪|谁|多少).{0,3}都"
)
_ASKING = re.compile(r"[?吗]$|请问|想问|问一下|(.)[不没]\1|还是.*呢$")
# Requests with no word for wishing: 语速慢一点, 多举些例子, 别拖堂.
_REQUEST = re.compile(
    "(?<![有差这那])(一点|一些|点|些)儿?吧?$|^(老师)?(以后|下次)?(还是)?(可以|最好|别|不要|少|多)"
    "|(需要?|要|有待|尽量)(再|多|少|改|加强|提高|注意|更新|完善)"
)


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


def is_request(clause: Clause) -> bool:
    wishes = clause.follows_wish or clause.has(Role.WISH) or clause.has(Role.WISH_END)
    return wishes or _REQUEST.search(clause.text) is not None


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
    return "suggestion" if is_request(judgement.clause) else "complaint"


def _is_question(clause: Clause) -> bool:
    if len(clause.words) < 2:
        return False
    text = clause.text
    if _ASKING.search(text):
        return True
    has_judgement = any(word.role in JUDGEMENTS for word in clause.words)
    return clause.has(Role.QUESTION) and not has_judgement and not _NOT_ASKING.search(text)


def _chance(judgement: Judgement) -> float:
    if judgement.label == "neutral":
        return max(0.0, 1 - judgement.praise - judgement.complaint)
    return max(judgement.praise, judgement.complaint)


def _start(clause: Clause) -> int:
    """A quote stands better without its 但是."""
    first, *rest = clause.words
    return rest[0].start if rest and first.role in OPENERS else first.start
