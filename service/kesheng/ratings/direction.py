"""Which end of a scale of numbers or letters is the best. 问卷星 often numbers 非常满意 as 1."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.arrays import correlation, row_means
from kesheng.ratings.columns import Column, plain
from kesheng.ratings.headings import Topic, low_is_best
from kesheng.ratings.scales import Scale
from kesheng.tables.rating_words import word_in
from kesheng.tables.table import fold

_MIN_ROWS = 20  # to take an average for evidence
_CLEAR_CORRELATION = 0.4
_MARK_OUT_OF = 10  # the longest scale that may run downwards
# Students mostly rate well. Under this average, from 0 to 1, the scale may be upside down.
_DOUBTFUL_MEAN = 0.3
_DOUBTFUL_MEAN_FROM_WJX = 0.45
_WORDED = {"words": "选项文字", "listed": "指定"}


Scales = dict[Column, Scale]


def orient(
    scales: Scales, columns: list[Column], best: str | None
) -> dict[Column, tuple[Scale, str]]:
    """Return each scale with its best end on top, and the grounds for that, in Chinese."""
    if best and word_in(best) and any(column.form == "words" for column in scales):
        best = None  # it speaks of the words
    settled = {column: (scale, "分数") for column, scale in scales.items()}
    anchors: list[Floats] = []

    def settle(alike: Scales, low: bool, grounds: str, *, is_anchor: bool) -> None:
        for column, scale in alike.items():
            settled[column] = scale.turned() if low else scale, grounds
            if is_anchor and not column.is_negative:
                anchors.append(settled[column][0].read(column))

    named = _named_by(best, scales) if best is not None else {}
    if named:
        is_long = len(columns[0].table.rows) >= _MIN_ROWS
        settle(named, _is_low_end(best, named), "指定", is_anchor=is_long)
    unknown: Scales = {}
    for column in (each for each in scales if each not in named):
        if column.form in _WORDED:
            settle({column: scales[column]}, False, _WORDED[column.form], is_anchor=True)
        elif (low := _legend(column)) is not None:
            settle({column: scales[column]}, low, "列名中的说明", is_anchor=True)
        else:
            unknown[column] = scales[column]
    for alike in _codes(unknown):
        settle(alike, *_decide(alike, anchors, columns, best), is_anchor=False)
    return settled


def _codes(scales: Scales) -> list[Scales]:
    """Return the columns of each short scale. Nobody gives 0 out of 100 for the best."""
    alike: defaultdict[object, Scales] = defaultdict(dict)
    for column, scale in scales.items():
        if column.form in ("letters", "numbers") and scale.high <= _MARK_OUT_OF:
            alike[column.form, scale.low, scale.high][column] = scale
    return list(alike.values())


def _named_by(best: str, scales: Scales) -> Scales:
    """Find the scale that --best means: five points sooner than a mark out of 10 beside them."""
    codes = _codes(scales)
    fitting = [alike for alike in codes if plain(best) in map(fold, _ends(alike))]
    if codes and not fitting:
        low, high = _ends(codes[0])
        raise BadInput(
            "--best {best} is not an end of the scale {low}-{high}.", best=best, low=low, high=high
        )
    return max(
        fitting, key=lambda each: (not _are_marks(each), _is_doubtful(each), len(each)), default={}
    )


def _legend(column: Column) -> bool | None:
    for cell, word in column.words.items():  # the ends of 1 - Strongly agree, 2, 3
        if cell in column.numbers and word.level in (1, 5):
            return (column.numbers[cell] <= 1) == (word.level == 5)
    said = map(low_is_best, (column.heading, column.stem))
    return next((each for each in said if each is not None), None)


def _decide(
    scales: Scales, anchors: list[Floats], columns: list[Column], best: str | None
) -> tuple[bool, str]:
    """Tell whether the low end is the best, and the grounds."""
    rising = _rising(scales)
    if anchors and abs(agreement := correlation(rising, _mean_of(anchors))) > _CLEAR_CORRELATION:
        return agreement < 0, "与方向明确的题目一致"
    # A total that rises with the codes may be merely their sum, and so proves nothing.
    if any(correlation(rising, total) < -_CLEAR_CORRELATION for total in _totals(columns)):
        return True, "与总分一致"
    if _is_low_end(best, scales) and not _are_marks(scales):
        return True, "指定"  # a form numbers all its options in one way

    first = next(iter(scales))
    low = first.form == "letters"
    is_answered = best is not None and best.strip().isalpha() == low
    if not is_answered and _is_doubtful(scales):
        likely, other = _ends(scales)[:: -1 if low else 1]
        raise first.ambiguous(
            Message.of(
                "most answers are near {likely}, which may be the best answer or the worst. Add "
                "--best {likely} or --best {other}.",
                likely=likely,
                other=other,
            ),
            f"多数答案靠近 {likely}。哪一端表示最好？",
            "best",
            *(likely, other),
        )
    return low, "惯例"


def _is_doubtful(scales: Scales) -> bool:
    first, rising = next(iter(scales)), _rising(scales)
    mean = abs((first.form == "letters") - float(np.nanmean(rising)))
    if first.is_from_wjx:
        return mean < _DOUBTFUL_MEAN_FROM_WJX
    return len(rising) >= _MIN_ROWS and mean < _DOUBTFUL_MEAN


def _ends(scales: Scales) -> tuple[str, str]:
    scale = next(iter(scales.values()))
    return scale.label(scale.low), scale.label(scale.high)


def _is_low_end(answer: str | None, scales: Scales) -> bool:
    return plain(answer or "") == fold(_ends(scales)[0])


def _are_marks(scales: Scales) -> bool:
    return next(iter(scales.values())).high == _MARK_OUT_OF


def _rising(scales: Scales) -> Floats:
    positive = [column for column in scales if not column.is_negative]
    if not positive:
        return 1 - _mean_of(scale.read(column) for column, scale in scales.items())
    return _mean_of(scales[column].read(column) for column in positive)


def _totals(columns: list[Column]) -> Iterable[Floats]:
    for column in columns:
        is_rank = any(word in fold(column.heading) for word in ("排名", "名次", "rank"))
        if column.topic is Topic.TOTAL and column.form == "numbers" and not is_rank:
            yield Scale(0, 1, column.numbers, {}).read(column)


def _mean_of(columns: Iterable[Floats]) -> Floats:
    return row_means(np.column_stack(list(columns)))
