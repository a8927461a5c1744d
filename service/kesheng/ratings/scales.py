"""From a column's answers to points on a scale, where more is better, and that scale's ends."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.columns import LETTERS, Column, plain
from kesheng.ratings.labels import Labels
from kesheng.ratings.options import Options
from kesheng.tables.rating_words import (
    FREQUENCY,
    GRADES,
    Word,
    as_end,
    is_plain,
    levels_of,
    pass_forms,
    stronger,
    word_in,
)
from kesheng.tables.table import fold

_ENOUGH_RESPONSES = 30  # for someone to have chosen 非常满意 or 很不满意, were they offered
_LOWEST_MARKS = {"优秀": 90, "良好": 80, "中等": 70, "及格": 60, "不及格": 0}
USUAL_TOPS = (5, 10, 100)
_STRAY_SHARE = 0.02  # a few typing slips do not widen a scale
_ENOUGH_ANSWERS = 200  # among so many, a point that nobody chose may not have been offered
_ENOUGH_FOR_OWN_SCALE = 20
_MIDDLE_MISSED, _MIDDLE_ABSENT = 3, 50  # answers: enough to ask, and enough to tell
_SCALE = re.compile(r"(-?\d{1,4}|[a-g])(?:[-~—–到至]|\.\.|to)(-?\d{1,4}|[a-g])")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    points: Mapping[str, float]  # of each answer
    labels: Mapping[float, str]  # how the file writes the points that have a name

    def label(self, point: float) -> str:
        return self.labels.get(point, f"{point:g}")

    def turned(self) -> "Scale":
        """Return the same answers, with the other end as the best."""
        ends = self.low + self.high
        whole = np.arange(self.low, self.high + 1).tolist()  # even those that nobody chose
        labelled = {*self.labels, *self.points.values(), *whole, self.high}
        return replace(
            self,
            points={cell: ends - point for cell, point in self.points.items()},
            labels={ends - point: self.label(point) for point in labelled},
        )

    def bands(self, units: Floats) -> Labels:
        """Name the scale's points, best first, and place answers from 0 to 1 among them.

        Marks fall into the five usual grades.
        """
        span = self.high - self.low
        if span > 10:
            lowest = list(_LOWEST_MARKS.values())
            return Labels(list(_LOWEST_MARKS), np.digitize((100 * units).round(6), lowest))
        names = [self.label(self.high - step) for step in range(int(span) + 1)]
        return Labels(names, (span * (1 - units)).round().astype(np.intp))

    def read(self, column: Column) -> Floats:
        """Return each row's answer from 0 to 1, or NaN where it gave none."""
        points = np.array([self.points.get(cell, np.nan) for cell in column.cells])
        return np.asarray((points - self.low) / (self.high - self.low))[column.codes]


def scales_of(columns: list[Column], options: Options) -> dict[Column, Scale]:
    """Find each column's scale. Those answered alike share one, so one with no low mark fits.

    Numbers and letters come back rising, with A as 1. `direction` decides which end is best.
    """
    tops = tops_of([column for column in columns if column.form == "numbers"])
    alike: defaultdict[object, list[Column]] = defaultdict(list)
    for column in columns:
        if column.form is None:
            raise _unknown_answer(column, next(iter(column.answers), ""), columns)
        if column.form == "words":
            alike[column.form, _family(column)].append(column)
        else:
            alike[column.form, column.stated_range, tops.get(column)].append(column)
    meant = meant_by(options.scale, list(alike.values()), tops) if options.scale else []
    scales: dict[Column, Scale] = {}
    for same in alike.values():
        scale = _shared_scale(same, options.answers, options.scale if same in meant else None)
        scales |= {column: _checked(column, scale, same) for column in same}
    return scales


def _shared_scale(columns: list[Column], answers: tuple[str, ...], stated: str | None) -> Scale:
    if columns[0].form == "listed":
        return _listed_scale(columns, answers)
    if columns[0].form == "words":
        return _word_scale(columns)
    is_letters = columns[0].form == "letters"
    points = {
        cell: point
        for column in columns
        for cell, point in (column.letters if is_letters else column.numbers).items()
    }
    low, high = range_of(columns, points.values(), stated)
    labels = dict(enumerate(LETTERS.upper(), 1)) if is_letters else {}
    return Scale(low, high, points, {float(at): labels[at] for at in labels if low <= at <= high})


def _listed_scale(columns: list[Column], answers: tuple[str, ...]) -> Scale:
    if len(set(map(plain, answers))) < max(2, len(answers)):
        raise BadInput("--answers takes two or more different answers, best first.")
    labels = {float(len(answers) - place): answer for place, answer in enumerate(answers)}
    point_of = {plain(answer): point for point, answer in labels.items()}
    cells = (cell for column in columns for cell in column.answers if plain(cell) in point_of)
    return Scale(1, len(answers), {cell: point_of[plain(cell)] for cell in cells}, labels)


def _word_scale(columns: list[Column]) -> Scale:
    words = {cell: word for column in columns for cell, word in column.words.items()}
    # One question's form may end at 很满意, and the next one's at 非常满意.
    ends = ({word for word in each.words.values() if word.level in (1, 5)} for each in columns)
    if all(len(each) == len({word.level for word in each}) for each in ends):
        words |= {cell: as_end(word) for cell, word in words.items()}
    level_of, top = _levels(columns, words)
    points = {cell: float(level_of[word]) for cell, word in words.items()}
    labels = {points[cell]: cell for cell in sorted(points, key=lambda cell: (-len(cell), cell))}
    # Where two people typed the answers in, one may have used the numbers.
    numbers = {cell: number for column in columns for cell, number in column.numbers.items()}
    unchosen = set(np.arange(1.0, top + 1).tolist()) - {*labels, *numbers.values()}
    labels |= {point: f"{point:g}分（无人选）" for point in unchosen}
    return Scale(1, top, numbers | points, labels)


def _levels(columns: list[Column], words: dict[str, Word]) -> tuple[dict[Word, int], int]:
    """A middle that nobody chose may not have been offered. Four points and five share words."""
    if found := _pass_levels(columns, words):
        return found
    plainly, said = _ends_plainly(columns), columns[0].options.points
    level_of, top = levels_of(words.values(), ends_plainly=plainly, points=said)
    if top == 5 and not said and _may_mirror(set(words.values())):
        raise columns[0].ambiguous(
            Message.of(
                "three degrees lie above the middle and none below, so the form may have five "
                "points or seven. Add --points 5 or --points 7."
            ),
            "没有人选“一般”以下的选项。问卷中每题有几个选项？",
            "points",
            *("5", "7"),
        )
    if said == top or top % 2 == 0 or _family(columns[0]) == GRADES:
        return level_of, top
    points = {cell: level_of[word] for cell, word in words.items()}
    missed = _middle_answers_missed(columns, points, (top + 1) // 2)
    if missed < _MIDDLE_MISSED:
        return level_of, top
    if missed >= _MIDDLE_ABSENT:
        return levels_of(words.values(), ends_plainly=plainly, points=top - 1)
    if said:
        return level_of, top  # it speaks of another scale, and cannot be asked for twice
    raise columns[0].ambiguous(
        Message.of(
            "nobody chose a middle answer, so the form may have none. Add --points {even} or "
            "--points {odd}.",
            even=top - 1,
            odd=top,
        ),
        "没有人选中间的选项（如“一般”）。问卷中每题有几个选项？",
        "points",
        *(str(top - 1), str(top)),
    )


def _pass_levels(
    columns: list[Column], words: dict[str, Word]
) -> tuple[dict[Word, int], int] | None:
    """合格 is the middle of a form with 基本合格, and next to the worst of one without."""
    forms, said = pass_forms(set(words.values())), columns[0].options.points
    if not forms:
        return None
    if said in forms:
        return forms[said], said
    points = {cell: forms[5][word] for cell, word in words.items()}
    if _middle_answers_missed(columns, points, 2) >= _MIDDLE_ABSENT or len(forms) == 1:
        return forms[min(forms)], min(forms)
    raise columns[0].ambiguous(
        Message.of(
            "the place of 合格 depends on grades that nobody chose. Add --points 5 for 优秀, 良好, "
            "合格, 基本合格 and 不合格, or --points {fewer} for a shorter form, or list the form's "
            "grades, best first, with --answers.",
            fewer=min(forms),
        ),
        "“合格”的分值取决于没有人选的等级。问卷中每题有几个等级？"
        "（5 个指优秀、良好、合格、基本合格、不合格）",
        "points",
        *map(str, sorted(forms)),
    )


def _may_mirror(words: set[Word]) -> bool:
    """非常满意, 满意, 比较满意 and 一般 begin a form of seven, and also a lopsided one of five."""
    above = {
        word[:2] for word in words if word.level > 3 and word.family not in (GRADES, FREQUENCY)
    }
    return len(above) == 3 and min(word.level for word in words) == 3


def _middle_answers_missed(columns: list[Column], points: dict[str, int], middle: int) -> float:
    """Estimate from its two neighbours how many answers an unchosen middle would have drawn."""
    if middle in points.values() or any(middle in each.numbers.values() for each in columns):
        return 0

    def times_in_each_row(level: int) -> Floats:
        chosen = [
            np.array([points.get(cell) == level for cell in each.cells])[each.codes]
            for each in columns
        ]
        return np.asarray(np.sum(chosen, axis=0))

    below, above = times_in_each_row(middle - 1), times_in_each_row(middle + 1)
    missed = float(np.sum(below) * np.sum(above)) ** 0.5
    # Two small camps that each keep to their own side had no use for a middle.
    is_divided = len(columns) > 1 and not np.any(below * above)
    return 0 if is_divided and missed < _MIDDLE_ABSENT else missed


def _ends_plainly(columns: list[Column]) -> bool:
    """Tell whether 满意 is the best answer offered, or there is a 非常满意 that nobody chose."""
    words = {word for column in columns for word in column.words.values()}
    is_mixed = any(len(column.words) < len(column.answers) for column in columns)
    if is_mixed or any(word.level in (1, 5) for word in words):
        return False
    best = word_in(columns[0].options.best or "")
    if best and best.level > 3:
        return best.level == 4
    favourable = [word for word in words if word.level > 3]
    fills_its_side = len(favourable) > 1 and Word(3) in words
    responses = max(sum(column.answers.values()) for column in columns)
    if fills_its_side or responses >= _ENOUGH_RESPONSES:
        return True
    top = next(filter(is_plain, favourable), None)
    if top is None:
        return False
    raise next(each for each in columns if top in each.words.values()).ambiguous(
        Message.of(
            "no answer is above {plain}, which may be the best that was offered. Add --best "
            '{plain} or --best "{strong}".',
            plain=top.family,
            strong=stronger(top),
        ),
        f"没有比“{top.family}”更好的答案。问卷中最好的选项是什么？",
        "best",
        *(top.family, stronger(top)),
    )


def _family(column: Column) -> str:
    families = {word.family for word in column.words.values()}
    return GRADES if GRADES in families else max(families)


def _checked(column: Column, scale: Scale, alike: list[Column]) -> Scale:
    # A scale that is said to start at 1 leaves 0 to mean no answer.
    skips_zero = scale.low == 1 and column.options.scale
    points = {}
    for cell in column.answers:
        if cell not in scale.points:
            raise _unknown_answer(column, cell, alike)
        if scale.low <= scale.points[cell] <= scale.high:
            points[cell] = scale.points[cell]
        elif not (skips_zero and scale.points[cell] == 0):
            span = f"{scale.label(scale.low)}-{scale.label(scale.high)}"
            raise column.ambiguous(
                Message.of(
                    "{cell!r} in line {line} is off the scale {span}. Correct it, pass over it "
                    "with --blank {cell}, or give another --scale.",
                    cell=cell,
                    line=column.line_of(cell),
                    span=span,
                ),
                f"第 {column.line_of(cell)} 行的“{cell}”不在 {span} 之内。按未作答处理吗？",
                "blank",
                cell,
            )
    return replace(scale, points=points)


def _unknown_answer(column: Column, cell: str, columns: list[Column]) -> BadInput:
    if not cell:
        return column.unanswered()
    line = column.line_of(cell)
    is_end = column.form == "numbers" and cell in column.bare_ends
    if not is_end and (column.form in ("numbers", "letters", "listed") or len(column.answers) > 11):
        return column.ambiguous(
            Message.of(
                "{cell!r} in line {line} is not a rating. Correct it, pass over it with --blank, "
                "or leave the column out of --items.",
                cell=cell[:30],
                line=line,
            ),
            f"第 {line} 行的“{cell[:30]}”不是评分。按未作答处理吗？",
            "blank",
            cell,
        )
    # Another column may have an answer of the same scale that nobody gave in this one.
    alike = (each for each in columns if each.answers.keys() & column.answers.keys())
    return column.ambiguous(
        Message.of(
            "{cell!r} in line {line} has no known place on a scale. List the answers, best first, "
            "with --answers, or pass over it with --blank.",
            cell=cell[:30],
            line=line,
        ),
        f"无法判断“{cell[:30]}”的高低。请把选项从好到差排列。",
        "answers",
        *dict.fromkeys(
            answer for each in alike if each.form == column.form for answer in each.answers
        ),
    )


def usual_top(column: Column) -> int | None:
    """Return the smallest usual scale that holds a column of numbers."""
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
        tops |= {each: 10 for each in short if tops[each] == 5 and not each.stated_range}
    return tops


def range_of(
    columns: list[Column], points: Collection[float], stated: str | None
) -> tuple[float, float]:
    """Return a scale's ends as `stated`, or else as its heading says or its answers suggest."""
    if stated:
        return _parse_range(stated)
    in_heading = columns[0].stated_range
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
