"""Ratings of one class rise and fall together. A column that does not is worth a question."""

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.arrays import correlation, row_means, standardised
from kesheng.ratings.columns import Column
from kesheng.ratings.headings import sounds_rated
from kesheng.ratings.options import Options

_MIN_ITEMS = 4
_MIN_ROWS_TO_BE_UNRELATED = 100
_MAX_ROWS = 20_000
_AGREES, _UNRELATED = 0.4, 0.15
_MOST = 0.7


def check_coherence(items: list[Column], units: Floats, options: Options) -> None:
    if len(items) < _MIN_ITEMS:
        return
    units = units[:: len(units) // _MAX_ROWS + 1]
    agreement = _agreement(units)
    if np.mean(np.abs(agreement) > _AGREES) < _MOST:
        return  # the items have too little in common to tell

    unsaid = {item: each for item, each in zip(items, agreement, strict=True) if not item.use}
    opposed = [item for item, each in unsaid.items() if each < -_UNRELATED]
    if opposed and options.reverse is None:
        raise opposed[0].ambiguous(
            Message.of(
                "its answers run against the other items'. If it is worded negatively, name it in "
                "--reverse. If not, add --reverse none."
            ),
            "答案的高低与其他题相反。请选出反向计分的题目，没有则不选。",
            "reverse",
            *(item.heading for item in opposed),
        )
    if options.items:
        return  # the caller has said that these are ratings
    for item, each in unsaid.items():
        is_code = item.form in ("numbers", "letters") and not sounds_rated(item.heading)
        is_judged = sum(item.answers.values()) >= _MIN_ROWS_TO_BE_UNRELATED
        if is_code and is_judged and len(item.answers) > 1 and abs(each) < _UNRELATED:
            raise item.ambiguous(
                Message.of(
                    "its answers are unrelated to the other items', so it may not be a rating. "
                    "Name the ratings with --items, as in FIRST..LAST."
                ),
                "答案与其他题无关，可能不是评分。哪些列是评价指标？",
                "items",
                *(other.heading for other in items),
            )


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
