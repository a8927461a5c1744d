"""Where a scale of numbers or letters begins and ends."""

import re
from collections.abc import Collection

from kesheng.errors import BadInput, Message
from kesheng.ratings.columns import LETTERS, Column
from kesheng.ratings.headings import stated_range
from kesheng.tables.table import fold

USUAL_TOPS = (5, 10, 100)
_STRAY_SHARE = 0.02  # a few typing slips do not widen a scale
_ENOUGH_ANSWERS = 200  # among so many, a point that nobody chose may not have been offered
_ENOUGH_FOR_OWN_SCALE = 20
_SCALE = re.compile(r"(-?\d{1,4}|[a-g])(?:[-~—–到至]|\.\.|to)(-?\d{1,4}|[a-g])")


def usual_top(column: Column) -> int | None:
    """The smallest usual scale that holds a column of numbers."""
    count = sum(column.answers.values())
    strays = max(1, _STRAY_SHARE * count) if count > 4 else 0
    return next((top for top in USUAL_TOPS if _times_above(column, top) <= strays), None)


def meant_by(
    scale: str, alike: list[list[Column]], tops: dict[Column, int | None]
) -> list[list[Column]]:
    """1-4 speaks of the points, and not of the letters or the mark out of 100 beside them."""
    top = next((top for top in USUAL_TOPS if _parse_range(scale)[1] <= top), None)
    form = "letters" if fold(scale)[0] in LETTERS else "numbers"
    candidates = [same for same in alike if same[0].form == form]
    return [same for same in candidates if tops.get(same[0]) == top] or candidates


def tops_of(columns: list[Column]) -> dict[Column, int | None]:
    """Beside marks out of 10, a few low answers are poor marks, and many are five points."""
    tops = {column: usual_top(column) for column in columns}
    if 10 in tops.values():
        short = (each for each in columns if sum(each.answers.values()) < _ENOUGH_FOR_OWN_SCALE)
        tops |= {each: 10 for each in short if tops[each] == 5 and not stated_range(each.heading)}
    return tops


def range_of(
    columns: list[Column], points: Collection[float], stated: str | None
) -> tuple[float, float]:
    """As the caller `stated` it, or else the heading, or else as the answers suggest."""
    if stated:
        return _parse_range(stated)
    in_heading = stated_range(columns[0].heading)
    if in_heading == (1, 5) and 0 in points:
        raise _unclear_zero(columns)
    return in_heading or _guess_range(columns, points)


def _guess_range(columns: list[Column], points: Collection[float]) -> tuple[float, float]:
    first = columns[0]
    top = 10 if first.form == "letters" else max(usual_top(each) or 100 for each in columns)
    least, most = min(points), max((point for point in points if point <= top), default=top)
    enough = sum(sum(column.answers.values()) for column in columns) >= _ENOUGH_ANSWERS
    if least < 0 and most <= 3:
        end = max(most, -least, 1 if enough else 2)
        return -end, end
    if least == 0 and most == 5:
        raise _unclear_zero(columns)
    if least == 1 and most < 5 and enough:
        choices = (f"1-{most:g}", "1-5")
        if first.form == "letters":
            choices = (f"A-{LETTERS[int(most) - 1].upper()}", "A-E")
        if most > (3 if first.form == "letters" else 2):
            raise first.ambiguous(
                Message.of(
                    "no answer is {top}. Add --scale {short} or --scale {long}.",
                    top=choices[1][-1],
                    short=choices[0],
                    long=choices[1],
                ),
                f"没有人选 {choices[1][-1]}。量表的范围是什么？",
                "scale",
                *choices,
            )
    if most <= 5:
        return (0, 4) if least == 0 else (1, 5)
    if top == 100:
        return _marks_range(first, most)
    return min(1, max(0, int(least))), most if most in (6, 7) else 10


def _unclear_zero(columns: list[Column]) -> BadInput:
    return next(each for each in columns if 0 in each.numbers.values()).ambiguous(
        Message.of(
            "0 may be the lowest point, or no answer. Add --scale 0-5, or --scale 1-5 to skip it."
        ),
        "0 是最低分，还是表示未作答？请选择量表；若选 1-5，0 按未作答处理。",
        "scale",
        *("0-5", "1-5"),
    )


def _marks_range(column: Column, most: float) -> tuple[float, float]:
    if most < 60:
        raise column.ambiguous(
            Message.of(
                "the highest mark is {most:g}, so full marks are unknown. Add --scale, as in "
                "0-{most:g}.",
                most=most,
            ),
            f"最高只有 {most:g} 分。量表的范围是什么？",
            "scale",
            *(f"0-{most:g}", "0-100"),
        )
    return 0, 100


def _parse_range(text: str) -> tuple[int, int]:
    found = _SCALE.fullmatch(fold(text))
    ends = found.groups() if found else ()
    points = sorted({LETTERS.index(end) + 1 if end.isalpha() else int(end) for end in ends})
    if len(points) < 2:
        raise BadInput("--scale {text} is not a range. Write it as 1-5, 0-100 or A-D.", text=text)
    return points[0], points[1]


def _times_above(column: Column, top: int) -> int:
    return sum(column.answers[cell] for cell, number in column.numbers.items() if number > top)
