"""Which end of a scale of numbers or letters is the best. 问卷星 often numbers 非常满意 as 1."""

from collections.abc import Iterable

import numpy as np

from kesheng.errors import BadInput
from kesheng.ratings.arrays import Floats, correlation, row_means
from kesheng.ratings.columns import Column, plain
from kesheng.ratings.headings import Topic, low_is_best, question_number
from kesheng.ratings.scales import Scale
from kesheng.tables.table import fold

_MIN_ROWS = 20  # to take an average for evidence
_CLEAR_CORRELATION = 0.4
# Students mostly rate well. Under this average, from 0 to 1, the scale may be upside down.
_DOUBTFUL_MEAN = 0.3
_DOUBTFUL_MEAN_FROM_WJX = 0.45


def orient(
    scales: dict[Column, Scale], columns: list[Column], best: str | None
) -> dict[Column, tuple[Scale, str]]:
    """Each scale with its best end on top, and the grounds for that, in Chinese."""
    settled: dict[Column, tuple[Scale, str]] = {}
    for column, scale in scales.items():
        if column.form in ("words", "listed"):
            settled[column] = scale, "选项文字" if column.form == "words" else "指定"
        elif best is None and (low := _legend(column, columns)) is not None:
            settled[column] = scale.turned() if low else scale, "列名中的说明"
    anchors = [scale.read(column) for column, (scale, _) in settled.items()]
    for form in ("letters", "numbers"):
        open_scales = {
            each: scales[each] for each in scales if each.form == form and each not in settled
        }
        # Nobody gives 0 out of 100 for the best.
        codes = {each: scale for each, scale in open_scales.items() if scale.high <= 10}
        settled |= {each: (scale, "分数") for each, scale in open_scales.items()}
        if codes:
            low, grounds = _decide(codes, anchors, columns, best)
            settled |= {
                each: (scale.turned() if low else scale, grounds) for each, scale in codes.items()
            }
    return settled


def _legend(column: Column, columns: list[Column]) -> bool | None:
    """A matrix question has its legend in its first heading only."""
    number = question_number(column.heading)
    same = [each for each in columns if number and question_number(each.heading) == number]
    said = (low_is_best(each.heading) for each in [column, *same[:1]])
    return next((each for each in said if each is not None), None)


def _decide(
    scales: dict[Column, Scale], anchors: list[Floats], columns: list[Column], best: str | None
) -> tuple[bool, str]:
    """Whether the low end is the best, and the grounds."""
    first, scale = next(iter(scales.items()))
    ends = scale.label(scale.low), scale.label(scale.high)
    if best is not None and best.strip().isalpha() == (first.form == "letters"):
        if plain(best) not in map(fold, ends):
            raise BadInput(f"--best {best} is not an end of the scale {ends[0]}-{ends[1]}.")
        return plain(best) == fold(ends[0]), "指定"
    if best is not None and not any(each.form == _other_form(first) for each in columns):
        raise BadInput(f"--best {best} is not an end of the scale {ends[0]}-{ends[1]}.")

    rising = _mean_of(each.read(column) for column, each in scales.items())
    if anchors and abs(agreement := correlation(rising, _mean_of(anchors))) > _CLEAR_CORRELATION:
        return agreement < 0, "与方向明确的题目一致"
    # A total that rises with the codes may be merely their sum, and so proves nothing.
    if any(correlation(rising, total) < -_CLEAR_CORRELATION for total in _totals(columns)):
        return True, "与总分一致"

    low = first.form == "letters"
    mean = abs(low - float(np.nanmean(rising)))
    from_wjx = any(fold(each.heading) in ("提交答卷时间", "来自ip") for each in columns)
    if (from_wjx and mean < _DOUBTFUL_MEAN_FROM_WJX) or (
        len(rising) >= _MIN_ROWS and mean < _DOUBTFUL_MEAN
    ):
        likely, other = ends[::-1] if low else ends
        raise first.ambiguous(
            f"most answers are near {likely}, which may be the best answer or the worst. "
            f"Add --best {likely} or --best {other}.",
            f"多数答案靠近 {likely}。哪一端表示最好？",
            "best",
            *(likely, other),
        )
    return low, "惯例"


def _other_form(column: Column) -> str:
    return "numbers" if column.form == "letters" else "letters"


def _totals(columns: list[Column]) -> Iterable[Floats]:
    for column in columns:
        is_rank = any(word in fold(column.heading) for word in ("排名", "名次", "rank"))
        if column.topic is Topic.TOTAL and column.form == "numbers" and not is_rank:
            yield Scale(0, 1, column.numbers, {}).read(column)


def _mean_of(columns: Iterable[Floats]) -> Floats:
    return row_means(np.column_stack(list(columns)))
