"""Which words of a clause are denied, and which only wished for."""

from collections.abc import Sequence
from enum import StrEnum

from kesheng.text.lexicon import JUDGEMENTS, Role
from kesheng.text.words import Word

NEGATION_REACH_WORDS = 3
TRANSPARENT = frozenset({Role.PARTICLE, Role.DEGREE, Role.EXCESS})
CONJUNCTIONS = frozenset({"和", "与", "或", "或者", "及"})


class Scope(StrEnum):
    """The value marks a word's features, so that 清楚, ¬清楚 and ☆清楚 are learned apart."""

    STATED = ""
    NEGATED = "¬"
    WISHED = "☆"


def scopes(words: Sequence[Word]) -> list[Scope]:
    """A negator reaches to the first judgement after it, and a wish to the end of the clause."""
    roles = {word.role for word in words}
    if Role.WISH_END in roles:
        return [Scope.WISHED] * len(words)
    if Role.WISH not in roles and Role.NEGATOR not in roles:
        return [Scope.STATED] * len(words)
    found: list[Scope] = []
    reach = 0
    for index, word in enumerate(words):
        if word.role is Role.WISH:
            return [*found, Scope.STATED] + [Scope.WISHED] * (len(words) - index - 1)
        if word.text in CONJUNCTIONS and found[-1:] == [Scope.NEGATED]:
            reach = NEGATION_REACH_WORDS  # 没有重点和逻辑
        found.append(Scope.NEGATED if reach else Scope.STATED)

        if word.role is Role.NEGATOR:
            if _asks_whether(words, index) or (reach and _is_double_negation(words, index)):
                reach = 0
            else:
                found[-1], reach = Scope.STATED, NEGATION_REACH_WORDS
        elif word.role in JUDGEMENTS and not _modifies_next(words, index):
            reach = 0
        elif reach and word.role not in TRANSPARENT:
            reach -= 1
    return found


def _asks_whether(words: Sequence[Word], index: int) -> bool:
    """点不点名, 懂没懂."""
    if not 0 < index < len(words) - 1 or len(words[index].text) > 1:
        return False
    return words[index + 1].text.startswith(words[index - 1].text)


def _is_double_negation(words: Sequence[Word], index: int) -> bool:
    """不是不好 and 没有一节课不精彩 are; 不点名不提问 is a list."""
    return any(
        word.role is Role.NEGATOR and word.text != words[index].text and word.text != "不"
        for word in words[max(0, index - NEGATION_REACH_WORDS - 1) : index]
    )


def _modifies_next(words: Sequence[Word], index: int) -> bool:
    """多 and 大 in 没有太多收获 and 没有很大的帮助 pass the negation on."""
    return words[index].role is Role.MEASURE and any(
        word.role in JUDGEMENTS for word in words[index + 1 : index + 3]
    )
