"""Read an answer with its question: under 最需要改进的地方, 老师的耐心 is a complaint."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import takewhile

from kesheng.opinion import verdict
from kesheng.opinion.comment import Comment, Remark
from kesheng.opinion.questions import Asks
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.topics import SIGN_OF, RemarkKind
from kesheng.text.lexicon import FORMULAS, Role
from kesheng.text.normalize import normalize
from kesheng.text.words import shared_segmenter

MAX_TOPIC_CHARACTERS = 40
REMEMBERED_ANSWERS = 1024  # a class names the same few topics again and again
CONFIDENCE = 0.9  # that an answer which only names a topic means what its question asks

_KIND: dict[Asks, RemarkKind] = {
    Asks.PRAISE: "praise",
    Asks.FAULTS: "complaint",
    Asks.SUGGESTIONS: "suggestion",
}
# Spaces part Chinese phrases, but not English words.
_PHRASE = re.compile(r"(?:[^\W_]|(?<=[a-z])[ '-](?=[a-z]))+\??")
_NOTHING = re.compile(
    r"(?:我|暂时?|目前|基本上?|好像|感觉|觉得|都|还|也|真的?)*"
    r"(?:没有?|无|木有|不需要|不用|无需|[想说]不[到出]来?|想不起来?|不知道|不清楚)"
    r"(?:什么|啥|任何|其[他它]|别的|特别|明显|太|大|发现|想[到好法出]|需要|要|可以?|改进?|改善|提|说|写"
    r"|意见|建议|不足|缺点|问题|不满意?|不喜欢|不好|地方|之处|补充|[的了啊呢吧啦哦])*"
    r"|(?:nothing|none|nope|no|not sure|no idea)"
    r"(?: (?:really|much|at all|so far|to \w+|comments?|suggestions?|complaints?))?"
)
_SAYS_HOW_GOOD = re.compile(
    r"[很挺蛮太真超都]|非常|特别|十分|相当|已经|不错|满意|喜欢|[感谢]谢|辛苦|保持|加油|完美|优秀|[棒赞]|受益|学到|满满|颇"
    r"|无可挑剔|无懈可击|没[得的话][说挑]|挑不出|没(?:什么|啥|有)?(?:毛病|问题)"
    r"|(?<![更爱友])好(?![处奇])|还?[行可]$|可以$|良好|^[优良]$|(?:就|这样)(?:行|可以)"
    r"|\b(?:is|was|are|were|very|all|everything|good|great|fine|ok|excellent|perfect|thanks?|love|keep)\b"
)
_NO_TOPIC = re.compile(
    r"[\W\d]+|(.)\1*|[a-z]{1,2}|.*(?:[吗么?]|不知道|无所谓|随便|再见)|我(?:是|没|不).*|祝.*"
)
_NAMES_A_QUALITY = re.compile(r"的|[性度力感]$|方面|[联结]合?系?实[际践]")
_THE_REST = re.compile(r"其[他它余]|别的|除此|但|不过|but|other")
_OWN_MIND = {Role.COMPLAINT, Role.EXCESS, Role.WISH, Role.WISH_END, Role.QUESTION, Role.ELSEWHERE}


def read_answers(
    reader: OpinionReader, texts: Iterable[str], asked: Iterable[Asks | None]
) -> Iterator[Comment]:
    """Read each text with what its question asks for."""
    answer = lru_cache(maxsize=REMEMBERED_ANSWERS)(partial(as_answer, reader=reader))
    for asks, reading in zip(asked, reader.read_many(texts), strict=True):
        yield answer(asks, reading) if asks else reading


def as_answer(asks: Asks | None, reading: Comment, reader: OpinionReader) -> Comment:
    """Give the topics that an answer only names the opinion that its question asks for.

    `asks` comes from `asked_by`. Whatever states an opinion of its own stays as it was read, and so
    does a flagged comment. The `reader` that made the reading finds each topic's aspect.
    """
    if asks is None or reading.concerns:
        return reading
    kind, plain = _KIND[asks], normalize(reading.text)
    phrases = [each for each in _PHRASE.finditer(plain) if not each[0].isdecimal()]
    signs = {SIGN_OF[remark.kind] for remark in reading.remarks}
    if all(_is_nothing(each[0]) for each in phrases):
        # 没有不满意的地方 is no complaint, and 没有 under a question about the best is no praise.
        return _with_remarks(reading, [], reader) if SIGN_OF[kind] in signs else reading
    topics = list(takewhile(lambda each: _is_topic(each[0], asks), phrases))
    if not topics or signs == {SIGN_OF[kind]}:
        return reading
    end = topics[-1].end()
    rest = [each for each in reading.remarks if each.end > end]
    if others := phrases[len(topics) :]:
        explains = any(SIGN_OF[each.kind] == SIGN_OF[kind] for each in rest)
        if not (explains or _THE_REST.match(others[0][0])):
            return reading  # as in 讲课生动，我很喜欢
        start = others[0].start()
        rest = [each.model_copy(update={"start": max(each.start, start)}) for each in rest]
    elif asks is not Asks.PRAISE and sum(_praises(each[0]) for each in topics) > 1:
        return reading  # as in 内容丰富，条理清晰
    # The model knows the aspects of statements better than those of bare words.
    stated = reader.read_many(f"{each[0]}很好" for each in topics)
    named = [
        Remark(
            start=topic.start(),
            end=topic.end(),
            kind=kind,
            aspects=next((each.aspects[:1] for each in statement.remarks if each.aspects), ()),
            confidence=CONFIDENCE,
        )
        for topic, statement in zip(topics, stated, strict=True)
    ]
    return _with_remarks(reading, named + (rest if others else []), reader)


def _is_nothing(phrase: str) -> bool:
    return phrase in FORMULAS or (
        len(phrase) <= MAX_TOPIC_CHARACTERS and bool(_NOTHING.fullmatch(phrase))
    )


def _is_topic(phrase: str, asks: Asks) -> bool:
    if len(phrase) > MAX_TOPIC_CHARACTERS or _is_nothing(phrase) or _NO_TOPIC.fullmatch(phrase):
        return False
    roles = [word.role for word in shared_segmenter().cut(phrase)]
    if _OWN_MIND.intersection(roles):
        return False
    if asks is Asks.PRAISE:
        return not {Role.NEGATOR, Role.DEGREE, Role.MORE}.intersection(roles)
    if _SAYS_HOW_GOOD.search(phrase) or (Role.NEGATOR in roles and Role.PRAISE not in roles):
        return False
    # 重点突出 may be what is wanted. A box for suggestions, though, often gets such praise.
    is_statement = (
        asks is Asks.SUGGESTIONS or phrase.startswith("老师") or roles.count(Role.PRAISE) > 1
    )
    return not (is_statement and _praises(phrase))


def _praises(phrase: str) -> bool:
    """Tell 内容丰富, which could be a verdict, from 内容的丰富程度 and 耐心, which only name."""
    words = shared_segmenter().cut(phrase)
    return words[-1].role is Role.PRAISE and len(phrase) > 2 and not _NAMES_A_QUALITY.search(phrase)


def _with_remarks(reading: Comment, remarks: list[Remark], reader: OpinionReader) -> Comment:
    scored = [remark for remark in remarks if reader.aspects.are_scored(remark.aspects)]
    teaching, only_wishes = verdict.teaching(scored)
    lean = sum(SIGN_OF[each.kind] * each.confidence for each in remarks) / max(len(remarks), 1)
    agreeing = (
        words
        for words in reading.evidence
        if any(
            r.start <= words.start < r.end and SIGN_OF[r.kind] * words.weight > 0 for r in remarks
        )
    )
    return reading.model_copy(
        update={
            "sentiment": verdict.sentiment(remarks),
            "polarity": lean * verdict.PLAIN_FORCE,
            "confidence": CONFIDENCE,
            "aspects": verdict.aspect_opinions(remarks, ()),
            "evidence": tuple(agreeing),
            "teaching": teaching,
            "only_wishes": only_wishes,
            "remarks": tuple(remarks),
        }
    )
