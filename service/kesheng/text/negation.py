"""Which way a word points, which words a negator reaches, and what is left of them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kesheng.text.lexicon import AMPLE, JUDGEMENTS, SCANT, TRYING, Role
from kesheng.text.words import Word

# Of a thing that there can be much or little of.
WORTH: dict[Role | None, int] = {Role.PRAISE: 1, Role.ASSET: 1, Role.COMPLAINT: -1, Role.BURDEN: -1}
SUBJECT_REACH_WORDS = 5
REACH_WORDS = 4
REACH_OVER_AN_OPINION_WORDS = 8
REPORTING = frozenset(
    "认为 觉得 感觉 像 想象 想像 说 哪 哪个 一节 一次 一页 一道 传说".split()  # noqa: SIM905
)
TRANSPARENT = frozenset({Role.PARTICLE, Role.DEGREE, Role.EXCESS})
# These begin what follows from the denial: 没基础也能听懂.
SEQUELS = frozenset({"也", "都", "就", "还", "却", "照样", "只", "只是", "只会", "全"})
# 没见过这么差的 and 没有比这更好的 deny nothing.
SUPERLATIVE = re.compile(r".{1,2}过.{0,4}(这么|如此|这样|那么)|.{0,3}比.{0,5}[更还]")


def valence(words: Sequence[Word], index: int) -> int:
    """Return 1 for a good word, -1 for a bad one and 0 for neither, before any negator turns it."""
    word = words[index]
    if word.role is not Role.MEASURE:
        return WORTH.get(word.role, 0)
    in_excess = index > 0 and words[index - 1].role is Role.EXCESS
    amount = (word.text in AMPLE) - (word.text in SCANT)
    if amount and (subject := subject_of(words, index)) is not None:
        role = words[subject].role
        # There can be too many examples, but not too much gained.
        if not in_excess or role in (Role.PRAISE, Role.COMPLAINT):
            return amount * WORTH[role]
    return -1 if in_excess or word.text in TRYING else 0


def subject_of(words: Sequence[Word], index: int) -> int | None:
    """Return the thing that a word such as 多 or 没有 comes after: 废话 in 废话一句都没有."""
    for earlier in range(index - 1, max(index - SUBJECT_REACH_WORDS, 0) - 1, -1):
        if words[earlier].role in WORTH:
            return earlier
    return None


class Denial(NamedTuple):
    negator: int
    covered: range
    sign: int  # of what is left: 1 for 不无聊 and 不是不好, -1 for 不清楚, 0 for 没带书


def find_denials(words: Sequence[Word]) -> Iterator[Denial]:
    free_from = 0
    for index, word in enumerate(words):
        if index < free_from:
            continue
        denial = None
        if word.role is Role.NEGATOR and _denies(words, index):
            denial = _denial_by(words, index)
        elif word.text in SCANT and (subject := subject_of(words, index)) is not None:
            denial = Denial(index, range(subject, index + 1), valence(words, index))  # 废话少
        if denial:
            # What an earlier negator has taken stays with it.
            start, stop = max(denial.covered.start, free_from), denial.covered.stop
            yield denial._replace(covered=range(start, stop))
            free_from = stop


def asks_whether(words: Sequence[Word], index: int) -> bool:
    """Tell whether the negator at `index` asks a question, as in 点不点名 and 懂没懂."""
    if not 0 < index < len(words) - 1 or words[index].text not in ("不", "没"):
        return False
    return words[index + 1].text.startswith(words[index - 1].text)


def _denies(words: Sequence[Word], index: int) -> bool:
    following = "".join(word.text for word in words[index + 1 : index + 9])
    return not (asks_whether(words, index) or SUPERLATIVE.match(following))


def _denial_by(words: Sequence[Word], negator: int) -> Denial:
    stop, target, turns = _reach(words, negator)
    sign = 0 if target is None else valence(words, target)
    start = negator
    says_no_more = all(word.role in TRANSPARENT for word in words[negator + 1 :])
    if says_no_more or (target is not None and words[target].text in AMPLE | SCANT):
        subject = subject_of(words, negator)
        if subject is not None and says_no_more and not _can_be_lacking(words, subject, negator):
            subject = None
        if subject is not None:  # 压力不大, 干货一点都没有
            start, sign = subject, WORTH[words[subject].role] if says_no_more else sign
    if target is not None:
        stop = _end_of_list(words, target)
    return Denial(negator, range(start, stop), sign * (-1) ** turns)


def _can_be_lacking(words: Sequence[Word], subject: int, negator: int) -> bool:
    """作业没有 says that there is none, and 作业不会 does not."""
    return WORTH[words[subject].role] > 0 or words[negator].text.startswith(("没", "很少", "挑"))


def _reach(words: Sequence[Word], negator: int) -> tuple[int, int | None, int]:
    """Find where the negator's reach stops, the judgement that it met, and the negators counted."""
    reach, turns, passed_content, fallback = REACH_WORDS, 1, False, None
    for index in range(negator + 1, len(words)):
        word = words[index]
        if not reach or (passed_content and _starts_afresh(words, index)):
            return index, fallback, turns
        if word.role is Role.NEGATOR:
            if words[negator].text in ("不", word.text):  # 不点名不提问 is a list
                return index, fallback, turns
            reach, turns, passed_content = REACH_WORDS, turns + 1, False
        elif passed_content and word.role is Role.COMPLAINT and _lacks_a_thing(words, negator):
            return index, fallback, turns
        elif word.role in JUDGEMENTS and not _modifies_next(words, index):
            return index + 1, index, turns
        elif word.text in REPORTING:
            reach = REACH_OVER_AN_OPINION_WORDS
        elif word.role not in TRANSPARENT:
            fallback = index if word.role is Role.ASSET else fallback
            passed_content |= reach <= REACH_WORDS
            reach -= 1
    return len(words), fallback, turns


def _starts_afresh(words: Sequence[Word], index: int) -> bool:
    """Tell whether a word starts a new point, as 很 does in 不点名很好 but not in 没有讲得很好."""
    word = words[index]
    if word.role in (Role.DEGREE, Role.EXCESS):
        continues = words[index - 1].text in ("得", "的", "什么") or word.text in ("那么", "这么")
        return not continues
    return word.text in SEQUELS


def _lacks_a_thing(words: Sequence[Word], negator: int) -> bool:
    """In 没有字幕听不懂, the complaint is what comes of the lack."""
    thing = words[negator + 1].text
    return words[negator].text in ("没", "没有") and len(thing) > 1 and thing[0] not in "一半"


def _modifies_next(words: Sequence[Word], index: int) -> bool:
    """多 and 大 in 没有太多收获 and 没有很大的帮助 pass the negation on."""
    return words[index].role is Role.MEASURE and any(
        word.role in WORTH for word in words[index + 1 : index + 3]
    )


def _end_of_list(words: Sequence[Word], target: int) -> int:
    """One negator serves for 生动有趣, 重点和逻辑 and 照着课件念."""
    for index in range(target + 1, len(words)):
        word = words[index]
        if word.role in (words[target].role, Role.ASSET):
            target = index
        elif index > target + 1 or word.role not in (None, Role.PARTICLE):
            break
    return target + 1
