"""Answers given in words, such as 优秀, 比较满意 and strongly agree, and their order."""

import re
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from kesheng.tables.table import fold


class Word(NamedTuple):
    level: int  # its usual place on five points, where 5 is best
    shade: int = 0  # the order within a level: 满意 is above 基本满意
    family: str = ""  # the words that share a scale with it; the middle ones belong to any


GRADES, FREQUENCY = "等级", "频率"
# These say how true a statement is, where the others say how good something is.
STATEMENTS = {FREQUENCY, "同意", "赞同", "赞成", "认同", "符合", "agree"}
UNSURE = ("不确定", "说不清", "说不准", "不一定", "无所谓", "undecided", "unsure")
_FIXED = {
    text: word
    for texts, word in (
        ("优秀 优 优等 excellent outstanding", Word(5, 9, GRADES)),
        ("良好 良", Word(4, 0, GRADES)),
        ("中等 中", Word(3, 0, GRADES)),
        ("合格", Word(2, 1, GRADES)),
        ("及格 pass", Word(2, 0, GRADES)),
        ("基本合格", Word(2, -1, GRADES)),
        ("不及格 不合格 fail", Word(1, 0, GRADES)),
        ("好评", Word(5, 0, "评")),
        ("中评", Word(3, 0, "评")),
        ("差评", Word(1, 0, "评")),
        ("总是 每次 始终 一直 always", Word(5, 0, FREQUENCY)),
        ("几乎总是 几乎每次 almostalways", Word(5, -1, FREQUENCY)),
        ("通常 usually veryoften veryfrequently", Word(4, 1, FREQUENCY)),
        ("经常 常常 often frequently", Word(4, 0, FREQUENCY)),
        ("有时 有时候 sometimes", Word(3, 0, FREQUENCY)),
        ("偶尔 occasionally", Word(2, 1, FREQUENCY)),
        ("很少 较少 rarely seldom", Word(2, 0, FREQUENCY)),
        ("极少 几乎不 几乎从不 几乎没有 almostnever veryrarely", Word(1, 1, FREQUENCY)),
        ("从不 从未 从来不 从来没有 never", Word(1, 0, FREQUENCY)),
        ("一般 一般般 中立 普通 还行 尚可 neutral average fair", Word(3)),
        (" ".join(UNSURE), Word(3)),
    )
    for text in texts.split()
}
# The forms that have 合格 and no 中等, worst first. It has another place on each.
_PASS_FORMS = [
    [_FIXED[text] for text in form.split()]
    for form in (
        "不合格 合格",
        "不合格 合格 优秀",
        "不合格 合格 良好 优秀",
        "不合格 基本合格 合格 优秀",
        "不合格 基本合格 合格 良好 优秀",
    )
]
# Each degree's level and shade, of a favourable word and of an unfavourable one.
_DEGREES = {
    degree: places
    for degrees, places in (
        ("非常 完全 十分 极其 极 极为 特别 强烈 根本", ((5, 2), (1, -2))),
        ("strongly extremely completely totally entirely", ((5, 2), (1, -2))),
        ("很 相当 very", ((5, 1), (1, -1))),
        ("比较 较 较为 挺 fairly quite mostly", ((4, -1), (2, 1))),
        ("基本 大致 基本上 somewhat moderately", ((4, -3), (2, 3))),
        ("有点 有些 部分 稍微 稍 略 略微 slightly mildly", ((4, -4), (2, 4))),
    )
    for degree in degrees.split()
} | {"": ((4, 0), (2, 0))}
_STEMS = (
    "满意|同意|赞同|赞成|认同|认可|符合|清楚|清晰|认真|负责|喜欢|合理|充分|熟练|愿意|推荐|有帮助|有用|有收获|好"
    "|感兴趣|活跃|agree|satisfied|good|helpful|likely|effective"
)
_OPPOSITES = {
    "差": "不好",
    "反对": "不同意",
    "没帮助": "不有帮助",
    "没有帮助": "不有帮助",
    "没用": "不有用",
    "帮助不大": "不太有帮助",
    "沉闷": "不活跃",
    "terrible": "verynotgood",
    "poor": "notgood",
    "bad": "notgood",
}
_OPPOSITE = re.compile(f"(?:{'|'.join(_OPPOSITES)})$")
_PHRASE = re.compile(
    rf"(?P<degree>{'|'.join(_DEGREES)})"
    rf"(?:(?P<mild>不太|不大|不很|不够|不怎么|notvery)|(?P<not>不|dis|un|notatall|not))?(?P<stem>{_STEMS})"
    r"(?P<wholly>atall)?"
)
_MIDDLE = re.compile(rf"既不.+也不.+|neither.+nor.+|一般(?:{_STEMS})")
# A form's own code or marks: A.非常满意, 5-同意, 优秀(90-100分).
_CODE = re.compile(r"^(?:[a-j][.、:)]|[a-j](?=[^ -~])|\(?\d+分?[.、:)=-]?)|\(.*\)$|[。.]$")


def word_in(cell: str) -> Word | None:
    """Place an answer such as 比较满意 on five points, or return None if it is no rating."""
    whole = fold(cell[:40])
    text = _CODE.sub("", whole) or whole.partition("(")[2].rstrip(")")  # 5(非常同意)
    if text in _FIXED:
        return _FIXED[text]
    if _MIDDLE.fullmatch(text):
        return Word(3)
    phrase = _PHRASE.fullmatch(_OPPOSITE.sub(lambda found: _OPPOSITES[found[0]], text))
    if phrase is None:
        return None
    if phrase["mild"]:
        return Word(2, 2, phrase["stem"])
    degree = "completely" if phrase["wholly"] or phrase["not"] == "notatall" else phrase["degree"]
    return Word(*_DEGREES[degree][bool(phrase["not"])], phrase["stem"])


def as_grade(word: Word) -> Word:
    """Read a word among grades: 差 is 2 above 很差, but 1 where it ends 优, 良, 中, 差."""
    return Word(1, 0, GRADES) if word == Word(2, 0, "好") else word


def as_end(word: Word) -> Word:
    """Read 很满意 as 非常满意, on a form that has only one of them."""
    is_very = word[:2] in ((5, 1), (1, -1)) and word.family != FREQUENCY
    return word._replace(shade=2 * word.shade) if is_very else word


def is_plain(word: Word) -> bool:
    """Tell whether a word has no degree: 满意 ends some scales, and is one step short on others."""
    return word.shade == 0 and word not in _FIXED.values()


def stronger(word: Word) -> str:
    """Return what a longer scale would have above a plain word."""
    if word.family.isascii():
        return f"{'strongly' if word.family == 'agree' else 'very'} {word.family}"
    return f"非常{word.family}"


def pass_forms(words: set[Word]) -> dict[int, dict[Word, int]]:
    """Return, by their length, the forms that these words fit if 合格 is among them."""
    return {
        len(form): {word: form.index(word) + 1 for word in words}
        for form in reversed(_PASS_FORMS)
        if _FIXED["合格"] in words and words <= set(form)
    }


def levels_of(
    words: Iterable[Word], *, ends_plainly: bool, points: int | None = None
) -> tuple[dict[Word, int], int]:
    """Return the level of each word of one scale, and the top level.

    A form has words that nobody chose, so the levels are those of the form that the words imply.
    `points` is its length, if that is known. Words that do not fit it keep their own length.
    """
    words = set(words)
    order = sorted({word[:2] for word in words})
    if len(order) == points:
        return {word: order.index(word[:2]) + 1 for word in words}, points
    side = max(map(len, _sides(words)))
    if points and points > 5 and side <= points // 2:
        level_of, top = _mirrored(words, points // 2)
    elif points != 5 and _is_long(words):
        level_of, top = _mirrored(words, max(side, 3))
    else:
        level_of, top = _usual_levels(words, ends_plainly)
    middle = (top + 1) / 2
    if points == top - 1 and top % 2 and middle not in level_of.values():
        return {word: level - (level > middle) for word, level in level_of.items()}, points
    return level_of, top


def _strength(word: Word) -> int:
    """Say how far from the middle a word is: above 0 for 很, and below 0 for 比较 or 不太."""
    shade = word.shade if word.level > 3 else -word.shade
    return shade + 5 * (1 if word.level in (1, 5) else -1 if shade < 0 else 0)


def _sides(words: set[Word]) -> tuple[list[int], list[int]]:
    """List the strengths of the words above the middle, and of those below it."""
    above = {_strength(word) for word in words if word.level > 3}
    return sorted(above), sorted({_strength(word) for word in words if word.level < 3})


def _is_long(words: set[Word]) -> bool:
    """Tell whether the form has three or more words on each side of its middle."""
    if any(word.family in (GRADES, FREQUENCY) for word in words):
        return False
    above, below = _sides(words)
    has_middle = any(word.level == 3 for word in words)
    side, count = max(len(above), len(below)), len(above) + len(below) + has_middle
    if count > 5:
        return True
    if side > 3 or (side, count) == (2, 5):
        return False
    # Chinese forms of five are often lopsided: 非常满意, 满意, 基本满意, 不太满意, 不满意.
    mild = [word for word in words if word.level != 3 and _strength(word) < 0]
    is_even_handed = any(word.family.isascii() or abs(word.shade) == 4 for word in mild)
    mild_below = {word.shade for word in mild if word.level < 3}
    if side == 3 and (mild_below - {2} or (mild_below and has_middle)):
        return True
    strengths = {*above, *below}
    has_three_degrees = 0 in strengths and max(strengths) > 0
    if has_middle:
        return is_even_handed and (side == 3 or has_three_degrees)
    return is_even_handed and has_three_degrees and bool(mild_below or not below)


def _mirrored(words: set[Word], side: int) -> tuple[dict[Word, int], int]:
    """Place words on a form whose two sides are alike, so that each shows what the other lacks."""
    above, below = _sides(words)
    usual = [-9, -6, 0, 6, 7] if side > 4 else [-8, 0, 6, 7][:side]
    degrees = next((each for each in (above, below) if len(each) == side), usual)

    def steps(strengths: list[int]) -> dict[int, int]:
        def misfit(places: tuple[int, ...]) -> int:
            return sum(abs(degrees[at] - each) for at, each in zip(places, strengths, strict=True))

        best = min(combinations(range(side), len(strengths)), key=misfit)
        return {strength: at + 1 for strength, at in zip(strengths, best, strict=True)}

    up, down = steps(above), steps(below)
    levels = dict.fromkeys(words, side + 1)
    levels |= {word: side + 1 + up[_strength(word)] for word in words if word.level > 3}
    levels |= {word: side + 1 - down[_strength(word)] for word in words if word.level < 3}
    return levels, 2 * side + 1


def _usual_levels(words: set[Word], ends_plainly: bool) -> tuple[dict[Word, int], int]:
    """A word keeps its usual level unless another shares it, as 满意 and 基本满意 do.

    Two words on one side of 一般 then take that side's two levels. Failing that, the words are
    numbered down from the top.
    """
    places = {word: (2, 0) if word == _FIXED["合格"] else word[:2] for word in words}  # as 及格
    if any(word.family == FREQUENCY for word in words):  # it runs from 从不 to 总是
        unchosen = {1, 2, 4, 5} - {word.level for word in words}
        if len(set(places.values())) > 5:  # only a short form stops at 几乎从不
            unchosen |= {1, 5}
        places |= {Word(level, 0, FREQUENCY): (level, 0) for level in unchosen}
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
