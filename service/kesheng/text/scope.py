"""How each word of a clause is meant: stated, denied, wished for or asked about."""

import re
from collections.abc import Sequence, Set
from enum import StrEnum

from kesheng.text.lexicon import CLASSROOM, SCANT, Role
from kesheng.text.negation import asks_whether, find_denials
from kesheng.text.words import Word


class Scope(StrEnum):
    """The value marks a word's features, so that 清楚, ¬清楚 and ☆清楚 are learned apart."""

    STATED = ""
    NEGATED = "¬"
    RELIEVED = "○"  # a fault denied: 不无聊, 不是不好, 作业不多
    WISHED = "☆"
    HOPED = "♡"  # a wish for more of the same: 希望继续保持
    ASKED = "¿"
    ASIDE = "§"  # talk of something else: 今天天气真好


WISHING = frozenset({Role.WISH, Role.WISH_END})
# Requests with no word for wishing: 语速慢一点, 多举些例子, 能大点声吗.
REQUEST = re.compile(
    "^[^比了有]*[快慢多少大小细短早晚松楚晰动趣真心整富单](一点|一些|点|些)儿?[吧呗]?$"
    "|^(老师|以后|下次|最好|还是|可以)*[多少](给|讲|举|加|留|来|做|放|布置|安排|一?点|一?些)"
    "|(需要?|尽量|还要|还得|最好|可以)(再|多|少|改|加|增|减|适当|稍微|注意|更新|完善|考虑)"
    "|(?<!是)最好[^的了玩看听懂用]{3}|该.{1,4}了$|得改|有待|提升空间|可以(提高|提供|发)"
    "|可以.{0,3}更|^(我还?)?更?想多"
    "|(能|可以).*(点(?!名)|些|多[讲举给留]|别|不要).*[吗么嘛]|可以.{2,6}(点|些)儿?$"
)
ASKING = re.compile(
    "请问|想问|问一下|[吗?]$|(?<![什那这多怎])么$|是(什么|啥|多少)|是.+还是|什么时候|哪[个本些天几]"
    "|有什么(不同|区别)|怎么[算做办求交选写用加填]|^如何|^什么是|怎么(样|解决)$|会不会|(?P<either>.)不(?P=either)$"
)
# With one of these, it is seldom asked for its answer, or it is no question at all.
RHETORICAL = re.compile(
    "难道|到底|这也|这叫|真的|确定|凭什么|就不|不是|怎么[这那能会还又总老不没]|谁|太|很|这么|那么"
    "|不怎么|比这|知道|学会|懂了|明白了|了解|教我|教会|告诉|没有哪|没讲|不讲|不说|都[会能不没]"
)


def scopes(words: Sequence[Word], text: str, roles: Set[Role | None]) -> list[Scope]:
    """Give each word of a clause its scope. `text` and `roles` are those of the words."""
    if Role.ELSEWHERE in roles and not CLASSROOM.search(text):
        return [Scope.ASIDE] * len(words)
    if WISHING.isdisjoint(roles):
        if REQUEST.search(text):
            return [Scope.WISHED] * len(words)
        if _asks(words, roles, text):
            return [Scope.ASKED] * len(words)
        return _stated(words, text, roles)
    if Role.SAME in roles and roles.isdisjoint({Role.MORE, Role.NEGATOR}):
        return [Scope.HOPED] * len(words)
    if Role.WISH_END in roles:
        return [Scope.WISHED] * len(words)
    wished_from = [word.role for word in words].index(Role.WISH) + 1
    return _stated(words[:wished_from], text, roles) + [Scope.WISHED] * (len(words) - wished_from)


def _stated(words: Sequence[Word], text: str, roles: Set[Role | None]) -> list[Scope]:
    """Each word is stated, unless a denial reaches it."""
    found = [Scope.STATED] * len(words)
    if Role.NEGATOR in roles or not SCANT.isdisjoint(text):
        for negator, covered, sign in find_denials(words):
            for index in covered:
                if sign > 0:
                    found[index] = Scope.RELIEVED
                elif index != negator:
                    found[index] = Scope.NEGATED
    return found


def _asks(words: Sequence[Word], roles: Set[Role | None], text: str) -> bool:
    either_way = Role.NEGATOR in roles and any(asks_whether(words, at) for at in range(len(words)))
    return bool(either_way or ASKING.search(text)) and not RHETORICAL.search(text)
