"""Name a group of answers with the phrase of theirs that says most of what the others say."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import pow

from kesheng.text.normalize import normalize
from kesheng.text.words import shared_segmenter

MAX_LABEL_CHARACTERS = 14
ANSWERS_READ = 20
MAX_ANSWER_CHARACTERS = 80
# A part of a phrase can be a label if it is this long, and two answers have it: 旋转磁场.
TERM_CHARACTERS = range(3, 9)
# A phrase that is shorter than this, such as 作业, seldom says enough.
TELLING_CHARACTERS = 4
LENGTH_POWER = 0.7
COST_OF_A_RANK = 0.15

_BREAK = re.compile(
    r"[,.!?;:。、\n]+(?!\d)|(?<![a-z\d]) +| +(?![a-z\d])|\*+"
    "|那里|那块|这块|那部分|那一步|那个|为什么|为啥|到底|是什么意思|是啥意思|是怎么.{1,3}的|是怎么回事"
    "|(?<=..)(?:完全|还是)?(?:没有?太?[听看搞]?(?:懂|明白)|不太(?:懂|理解|明白)|分不清)(?=[,.!。]|$)"
)
_EDGES = re.compile("^(?:[嗯呃啊]|就是|然后|主要是|我?觉得|感觉|我?希望|建议)+|[吧啊呀嗯呢]+$")
_NO_TERM = re.compile(
    "^[的了和是在就有]|[的了和是在就太很]$|[不没别我]|什么|怎么|老师|一[点下些个]"
)
_IDLE = frozenset("的了是我就那这个么什怎为老师一有能 ")


def label_groups(question: str, groups: Sequence[Sequence[str]]) -> list[str]:
    """Give each group a short label in its own words. Its most typical answers come first."""
    echoes = _marks(question) - set(normalize(question))
    return [
        _shortened(_label([text[:MAX_ANSWER_CHARACTERS] for text in group[:ANSWERS_READ]], echoes))
        for group in groups
    ]


def _label(group: Sequence[str], echoes: set[str]) -> str:
    if len(group) == 1:
        return _EDGES.sub("", group[0].strip()) or group[0]
    answers_with = Counter(mark for text in group for mark in _marks(text) - echoes)

    def fit(phrase: str) -> float:
        """Count only what others wrote too, so that a misheard spelling loses to the right one."""
        shared = sum(answers_with[mark] - 1 for mark in _marks(phrase) if mark in answers_with)
        whole = 1 if len(phrase) <= MAX_LABEL_CHARACTERS else 0.5
        return whole * (shared + 1) / pow(max(len(phrase), TELLING_CHARACTERS), LENGTH_POWER)

    phrases = [list(_phrases(text)) for text in group]
    terms = [dict.fromkeys(_terms(own)) for own in phrases]
    answers_with_term = Counter(term for own in terms for term in own)
    fits: dict[str, float] = {}
    for rank, own in enumerate(phrases):
        for each in own + [term for term in terms[rank] if answers_with_term[term] > 1]:
            fits.setdefault(each, fit(each) / (1 + COST_OF_A_RANK * rank))
    return max(fits, key=fits.__getitem__, default=group[0])


def _marks(text: str) -> set[str]:
    """Return the characters that tell something, and the pairs of them."""
    plain = normalize(text)
    pairs = ("".join(pair) for pair in pairwise(plain) if _IDLE.isdisjoint(pair))
    return {*pairs, *(each for each in set(plain) - _IDLE if not each.isascii())}


def _phrases(text: str) -> Iterator[str]:
    breaks = [at for found in _BREAK.finditer(normalize(text)) for at in found.span()]
    for start, end in zip([0, *breaks[1::2]], [*breaks[::2], len(text)], strict=True):
        if len(phrase := _EDGES.sub("", text[start:end])) > 1:
            yield phrase


def _terms(phrases: Sequence[str]) -> Iterator[str]:
    """Yield runs of whole words. One that follows a negator could say the reverse of its answer."""
    for phrase in phrases:
        words = shared_segmenter().cut(phrase)
        for at, first in enumerate(words):
            if re.search("[不没别少]", phrase[: first.start]):
                break
            for last in words[at : at + TERM_CHARACTERS.stop]:
                term = phrase[first.start : last.end]
                if len(term) in TERM_CHARACTERS and not _NO_TERM.search(term):
                    yield term


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_LABEL_CHARACTERS else f"{text[: MAX_LABEL_CHARACTERS - 1]}…"
