"""Group remarks that say the same, and choose the few that speak for a group."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

MAX_QUOTES = 3
MAX_QUOTE_CHARACTERS = 80
READABLE_CHARACTERS = range(5, 25)
SURE_CONFIDENCE = 0.85
GROUP_COSINE = 0.5
REPEAT_SHARE = 0.7  # of the shorter quote's terms
# These two bound the comparisons for each remark, which keeps the work linear.
QUOTE_CANDIDATES = 50
GROUPS_PER_TERM = 10

_SAYS_NOTHING = re.compile(
    "老师|我们|觉得|感觉|希望|建议|要是|如果|就更?好了|能不能|可不可以|可以|能够|请问|想问|一下|一些|一点|有点|非常|特别|真的|比较"
    "|这[个门节次]|课程|什么|[的地得了吗呢吧啊呀很太是会能我请给再更也都就还]"
)
_SLIDES = re.compile("ppt|幻灯片")
_UNIT = re.compile(r"[a-z\d]+|\w")
_ASKS_FOR_LESS = re.compile("[少减别慢]|不要|不用|取消")


@dataclass(frozen=True, slots=True)
class Mention:
    """Holds one respondent's remark, as it may be quoted."""

    respondent: int
    text: str  # masked, and otherwise as written
    plain: str  # normalised
    confidence: float


def count_respondents(mentions: Iterable[Mention]) -> int:
    return len({mention.respondent for mention in mentions})


def choose_quotes(mentions: Iterable[Mention]) -> tuple[str, ...]:
    """Choose the most typical remarks that differ from each other, quoting nobody twice."""
    best: dict[int, Mention] = {}
    for mention in sorted(mentions, key=lambda each: (_fitness(each), each.confidence, each.text)):
        best[mention.respondent] = mention
    terms = {plain: _terms(plain) for plain in {mention.plain for mention in best.values()}}
    frequency = Counter(term for mention in best.values() for term in terms[mention.plain])
    rank = {
        (
            -_fitness(mention),
            -_typicality(terms[mention.plain], frequency),
            mention.text,
            mention.plain,
        )
        for mention in best.values()
    }
    chosen: dict[str, frozenset[str]] = {}
    for *_, text, plain in sorted(rank)[:QUOTE_CANDIDATES]:
        if not any(_repeats(terms[plain], other) for other in chosen.values()):
            chosen[_shortened(text)] = terms[plain]
        if len(chosen) == MAX_QUOTES:
            break
    return tuple(chosen)


def group_alike(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Each wording, the most typical first, joins the nearest earlier one or starts a group."""
    by_wording: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_wording[mention.plain].append(mention)
    terms = {plain: _terms(plain) for plain in by_wording}
    frequency = Counter(term for each in terms.values() for term in each)
    groups: dict[str, list[Mention]] = defaultdict(list)
    leaders_with: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for plain in sorted(terms, key=lambda each: (-_typicality(terms[each], frequency), each)):
        # 作业少一点 shares most of its words with 作业多一点.
        less = _ASKS_FOR_LESS.search(plain) is not None
        indexes = [leaders_with[term, less] for term in terms[plain]]
        shared = Counter(leader for leaders in indexes for leader in leaders)
        cosine, leader = max(
            ((n / sqrt(len(terms[plain]) * len(terms[each])), each) for each, n in shared.items()),
            default=(0.0, plain),
        )
        if cosine <= GROUP_COSINE:
            leader = plain
            for leaders in indexes:
                if len(leaders) < GROUPS_PER_TERM:
                    leaders.append(plain)
        groups[leader] += by_wording[plain]
    return list(groups.values())


def _terms(plain: str) -> frozenset[str]:
    """Return a remark's pairs of neighbouring characters, less the words that any might have."""
    units: Sequence[str] = _UNIT.findall(_SAYS_NOTHING.sub("", _SLIDES.sub("课件", plain)))
    return frozenset(map("".join, pairwise(units))) or frozenset(["".join(units)])


def _typicality(terms: frozenset[str], frequency: Mapping[str, int]) -> float:
    return sum(frequency[term] for term in terms) / sqrt(len(terms))


def _repeats(left: frozenset[str], right: frozenset[str]) -> bool:
    return len(left & right) > REPEAT_SHARE * min(len(left), len(right))


def _fitness(mention: Mention) -> int:
    """Rate how well a remark would stand as a quote, from 0 to 4."""
    length = len(mention.text)
    return (
        (length <= MAX_QUOTE_CHARACTERS)
        + (length in READABLE_CHARACTERS)
        + (mention.confidence >= SURE_CONFIDENCE)
        + ("*" not in mention.text)
    )


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_QUOTE_CHARACTERS else f"{text[: MAX_QUOTE_CHARACTERS - 1]}…"
