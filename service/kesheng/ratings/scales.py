"""From a column's answers to points on a scale, where more is better."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats, Indexes
from kesheng.ratings.columns import LETTERS, Column, plain
from kesheng.ratings.headings import stated_range
from kesheng.ratings.options import Options
from kesheng.ratings.ranges import meant_by, range_of, tops_of
from kesheng.tables.rating_words import GRADES, Word, is_plain, levels_of, stronger, word_in

_ENOUGH_RESPONSES = 30  # for someone to have chosen 非常满意 or 很不满意, were they offered
_LOWEST_MARKS = {"优秀": 90, "良好": 80, "中等": 70, "及格": 60, "不及格": 0}


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    points: Mapping[str, float]  # of each answer
    labels: Mapping[float, str]  # how the file writes the points that have a name

    def label(self, point: float) -> str:
        return self.labels.get(point, f"{point:g}")

    def turned(self) -> "Scale":
        """The same answers, with the other end as the best."""
        ends = self.low + self.high
        whole = np.arange(self.low, self.high + 1).tolist()  # even those that nobody chose
        labelled = {*self.labels, *self.points.values(), *whole, self.high}
        return replace(
            self,
            points={cell: ends - point for cell, point in self.points.items()},
            labels={ends - point: self.label(point) for point in labelled},
        )

    def bands(self, units: Floats) -> tuple[list[str], Indexes]:
        """The names of its points, best first, and the place among them of answers from 0 to 1.

        Marks fall into the five usual grades.
        """
        span = self.high - self.low
        if span > 10:
            lowest = list(_LOWEST_MARKS.values())
            return list(_LOWEST_MARKS), np.digitize((100 * units).round(6), lowest)
        names = [self.label(self.high - step) for step in range(int(span) + 1)]
        return names, (span * (1 - units)).round().astype(np.intp)

    def read(self, column: Column) -> Floats:
        """Each row's answer from 0 to 1, or NaN where it gave none."""
        points = np.array([self.points.get(cell, np.nan) for cell in column.cells])
        return np.asarray((points - self.low) / (self.high - self.low))[column.codes]


def scales_of(columns: list[Column], options: Options) -> dict[Column, Scale]:
    """Columns that are answered alike share a scale, so one that nobody marked low still fits.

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
            alike[column.form, stated_range(column.heading), tops.get(column)].append(column)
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
    level_of, top = levels_of(words.values(), ends_plainly=_ends_plainly(columns))
    points = {cell: float(level_of[word]) for cell, word in words.items()}
    labels = {points[cell]: cell for cell in sorted(points, key=lambda cell: (-len(cell), cell))}
    # Where two people typed the answers in, one may have used the numbers.
    numbers = {cell: number for column in columns for cell, number in column.numbers.items()}
    unchosen = set(np.arange(1.0, top + 1).tolist()) - {*labels, *numbers.values()}
    labels |= {point: f"{point:g}分（无人选）" for point in unchosen}
    return Scale(1, top, numbers | points, labels)


def _ends_plainly(columns: list[Column]) -> bool:
    """Whether 满意 is the best answer offered, or there is a 非常满意 that nobody chose."""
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
        return BadInput(
            "{path}, column {column!r} holds no answers.",
            path=column.table.path,
            column=column.heading,
        )
    line = column.line_of(cell)
    if column.form in ("numbers", "letters", "listed") or len(column.answers) > 11:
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
