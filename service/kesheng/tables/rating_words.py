"""Answers given in words, such as 优秀, 比较满意 and strongly agree, and their order."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kesheng.tables.table import fold


class Word(NamedTuple):
    level: int  # its usual place on five points, where 5 is best
    shade: int = 0  # the order within a level: 满意 is above 基本满意
    family: str = ""  # the words that share a scale with it; the middle ones belong to any


GRADES = "等级"
UNSURE = ("不确定", "说不清", "说不准", "不一定", "无所谓", "undecided", "unsure")
_FIXED = {
    text: word
    for texts, word in (
        ("优秀 优 优等 excellent outstanding", Word(5, 9, GRADES)),
        ("良好 良", Word(4, 0, GRADES)),
        ("中等 中", Word(3, 0, GRADES)),
        ("及格 合格 pass", Word(2, 0, GRADES)),
        ("不及格 不合格 fail", Word(1, 0, GRADES)),
        ("好评", Word(5, 0, "评")),
        ("中评", Word(3, 0, "评")),
        ("差评", Word(1, 0, "评")),
        ("总是 always", Word(5, 0, "频率")),
        ("经常 often usually", Word(4, 0, "频率")),
        ("有时 sometimes", Word(3, 0, "频率")),
        ("偶尔 occasionally", Word(2, 1, "频率")),
        ("很少 rarely seldom", Word(2, 0, "频率")),
        ("从不 从未 从来不 从来没有 never", Word(1, 0, "频率")),
        ("一般 一般般 中立 普通 还行 尚可 neutral average fair", Word(3)),
        (" ".join(UNSURE), Word(3)),
    )
    for text in texts.split()
}
# Each degree's level and shade, of a favourable word and of an unfavourable one.
_DEGREES = {
    degree: places
    for degrees, places in (
        ("非常 完全 十分 极其 极 极为 特别 强烈 根本", ((5, 2), (1, -2))),
        ("strongly extremely completely totally", ((5, 2), (1, -2))),
        ("很 相当 very", ((5, 1), (1, -1))),
        ("比较 较 较为 挺 fairly quite mostly", ((4, -1), (2, 1))),
        ("基本 大致 基本上 somewhat", ((4, -2), (2, 2))),
        ("有点 有些 部分 稍微 略 slightly", ((4, -3), (2, 3))),
    )
    for degree in degrees.split()
} | {"": ((4, 0), (2, 0))}
_STEMS = (
    "满意|同意|赞同|赞成|认同|认可|符合|清楚|清晰|认真|负责|喜欢|合理|充分|熟练|愿意|推荐|有帮助|有用|有收获|好"
    "|agree|satisfied|good|helpful|likely"
)
_OPPOSITES = {
    "差": "不好",
    "反对": "不同意",
    "没帮助": "不有帮助",
    "没有帮助": "不有帮助",
    "没用": "不有用",
    "poor": "notgood",
    "bad": "notgood",
}
_OPPOSITE = re.compile(f"(?:{'|'.join(_OPPOSITES)})$")
_PHRASE = re.compile(
    rf"(?P<degree>{'|'.join(_DEGREES)})"
    rf"(?:(?P<mild>不太|不大|不很|不够|不怎么|notvery)|(?P<not>不|dis|un|not))?(?P<stem>{_STEMS})"
)
_MIDDLE = re.compile(rf"既不.+也不.+|neither.+nor.+|一般(?:{_STEMS})")
# A form's own code or marks: A.非常满意, 5-同意, 优秀(90-100分).
_CODE = re.compile(r"^(?:[a-j][.、:)]|[a-j](?=[^ -~])|\(?\d+分?[.、:)=-]?)|\(.*\)$|[。.]$")


def word_in(cell: str) -> Word | None:
    """Place an answer such as 比较满意 on five points, or return None if it is no rating."""
    text = _CODE.sub("", fold(cell[:40]))
    if text in _FIXED:
        return _FIXED[text]
    if _MIDDLE.fullmatch(text):
        return Word(3)
    phrase = _PHRASE.fullmatch(_OPPOSITE.sub(lambda found: _OPPOSITES[found[0]], text))
    if phrase is None:
        return None
    if phrase["mild"]:
        return Word(2, 2, phrase["stem"])
    return Word(*_DEGREES[phrase["degree"]][bool(phrase["not"])], phrase["stem"])


def as_grade(word: Word) -> Word:
    """Read a word among grades: 差 is 2 above 很差, but 1 where it ends 优, 良, 中, 差."""
    return Word(1, 0, GRADES) if word == Word(2, 0, "好") else word


def is_plain(word: Word) -> bool:
    """Tell whether a word has no degree: 满意 ends some scales, and is one step short on others."""
    return word.shade == 0 and word not in _FIXED.values()


def stronger(word: Word) -> str:
    """Return what a longer scale would have above a plain word."""
    if word.family.isascii():
        return f"{'strongly' if word.family == 'agree' else 'very'} {word.family}"
    return f"非常{word.family}"


def levels_of(words: Iterable[Word], *, ends_plainly: bool) -> tuple[dict[Word, int], int]:
    """Return the level of each word of one scale, and the top level.

    A word keeps its usual level unless another shares it, as 满意 and 基本满意 do. Two words on one
    side of 一般 then take that side's two levels. Failing that, the words are numbered down from
    the top, which also reads a scale of seven points.
    """
    places = {word: word[:2] for word in words}
    if ends_plainly:
        places |= {word: (5 if word.level > 3 else 1, 0) for word in places if is_plain(word)}
    if any(word.family == GRADES for word in places):
        places |= {word: (as_grade(word).level, 0) for word in places if as_grade(word) != word}
    order = sorted(set(places.values()), reverse=True)
    if len({level for level, _ in order}) == len(order):
        return {word: level for word, (level, _) in places.items()}, 5
    above, below = [each for each in order if each[0] > 3], [each for each in order if each[0] < 3]
    if (3, 0) in order and max(len(above), len(below)) == 2:
        moved = {
            place: level
            for side, levels in ((above, (5, 4)), (below, (2, 1)))
            if len(side) == 2
            for place, level in zip(side, levels, strict=True)
        }
        return {word: moved.get(place, place[0]) for word, place in places.items()}, 5
    top = max(5, len(order))
    first = top if len(order) >= 5 else max(order[0][0], len(order))
    return {word: first - order.index(place) for word, place in places.items()}, top
