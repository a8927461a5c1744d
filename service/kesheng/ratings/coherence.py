"""Ratings of one class rise and fall together. A column that does not is worth a question."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.arrays import correlation, row_means, standardised
from kesheng.ratings.columns import Column
from kesheng.ratings.headings import Topic, sounds_rated
from kesheng.ratings.wording import asks_a_verdict, asks_the_student, may_ask_an_amount

_MIN_ITEMS = 4
_MIN_ROWS_TO_BE_UNRELATED = 100
_MAX_ROWS_TO_AGREE = 10  # on an answer below the best
_MIN_ROWS_TO_BE_FIXED = 5
_MAX_ROWS = 20_000
_AGREES, _UNRELATED = 0.4, 0.15
_MOST = 0.7
_ALIKE = 0.2  # two items' averages, from 0 to 1


def opposed(items: list[Column], units: Floats) -> list[Column]:
    return [item for item, each in _judged(items, units).items() if each < -_UNRELATED]


def check_codes(items: list[Column], units: Floats) -> None:
    """Ask about numbers or letters that may stand for a campus as well as for a rating."""
    unrelated = [
        item
        for item, each in _judged(items, units).items()
        if abs(each) < _UNRELATED and sum(item.answers.values()) >= _MIN_ROWS_TO_BE_UNRELATED
    ]
    for item in (*unrelated, *_unexplained(items, units)):
        is_code = item.form in ("numbers", "letters") and not sounds_rated(item.heading)
        least = np.nanmin(units[:, items.index(item)])
        is_few = len(units) <= _MAX_ROWS_TO_AGREE
        may_be_unanimous = len(item.answers) == 1 and (least == 1 or (is_few and least > 0))
        if is_code and not (may_be_unanimous or item.use or item.is_negative):
            raise item.ambiguous(
                Message.of(
                    "its answers are unrelated to the other items', so it may not be a rating. "
                    "Name the ratings with --items, as in FIRST..LAST."
                ),
                "答案与其他题无关，可能不是评分。哪些列是评价指标？",
                "items",
                *(other.heading for other in items),
            )


def _unexplained(items: list[Column], units: Floats) -> Iterator[Column]:
    """Among items that ask for a verdict, find those that neither do nor follow them."""
    is_sure = np.array(
        [
            each.is_matrix_row or bool(each.stated_range) or asks_a_verdict(each.heading)
            for each in items
        ]
    )
    has_matrix = any(each.is_matrix_row for each in items)
    sure = row_means(units[:, is_sure])
    for item, answers in zip(compress(items, ~is_sure), units.T[~is_sure], strict=True):
        if not is_sure.any() or abs(correlation(answers, sure)) > _AGREES:
            continue
        mean = np.nanmean(answers)
        # A pace is suspect as soon as it lies nearer to the middle than to the ratings.
        near = min(_ALIKE, abs(mean - 0.5)) if may_ask_an_amount(item.name) else _ALIKE
        is_apart = abs(mean - np.nanmean(sure)) > near or _describes_the_course(item)
        if has_matrix or asks_the_student(item.heading) or (is_apart and is_sure.mean() >= 0.5):
            yield item


def _describes_the_course(item: Column) -> bool:
    """Tell whether each course or teacher has one value in all of its many rows."""
    return len(item.answers) > 1 and any(
        len(item.codes) >= _MIN_ROWS_TO_BE_FIXED * len(each.cells)
        and len(np.unique(each.codes * len(item.cells) + item.codes)) == len(each.cells)
        for each in item.siblings
        if each.topic in (Topic.TEACHER, Topic.COURSE, Topic.COURSE_CODE)
    )


def _judged(items: list[Column], units: Floats) -> dict[Column, float]:
    """Return how each item agrees with the rest, unless the caller has said what it is."""
    if len(items) < _MIN_ITEMS:
        return {}
    agreement = _agreement(units[:: len(units) // _MAX_ROWS + 1])
    if np.mean(np.abs(agreement) > _AGREES) < _MOST:
        return {}  # the items have too little in common to tell
    return {item: each for item, each in zip(items, agreement, strict=True) if not item.use}


def _agreement(units: Floats) -> Floats:
    """Correlate each item with the others, once those are turned to point the same way."""
    scores = np.column_stack([standardised(column) for column in units.T])
    filled = np.nan_to_num(scores)
    signs = np.sign(np.linalg.eigh(filled.T @ filled)[1][:, -1])
    # Forwards is the way of most items or, if they split evenly, of those rated higher.
    signs *= np.sign(signs.sum() or signs @ np.nan_to_num(row_means(units.T))) or 1
    return np.array(
        [
            correlation(column, row_means(np.delete(scores * signs, index, axis=1)))
            for index, column in enumerate(scores.T)
        ]
    )
