"""Which items are worded negatively. Their words and their answers must both say so."""

import numpy as np

from kesheng.errors import Ambiguous, Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.arrays import correlation, row_means
from kesheng.ratings.coherence import opposed
from kesheng.ratings.columns import Column
from kesheng.ratings.options import Options
from kesheng.ratings.wording import is_praise

_MIN_ANSWERS = 5
_LONGEST_TOPIC = 4  # characters of a name such as 教学内容, which states nothing
_DENIED = 0.3  # an average from 0 to 1
_FAR_BELOW = 0.35


def negative_items(
    items: list[Column], units: Floats, said: list[Column], options: Options
) -> list[Column]:
    """Return those that are `said` to be negative and those that clearly are, or else ask."""
    if options.reverse == ():
        return said
    means = np.nanmean(units, axis=0)
    is_plain = np.array([not (item.is_negative or item in said) for item in items])
    usual = float(np.median(means[is_plain])) if is_plain.any() else 0
    others = row_means(units[:, is_plain])
    clear: list[Column] = []
    doubtful: list[Column] = []
    for item, answers, mean in zip(items, units.T, means, strict=True):
        if item.use or item in said:
            continue
        if item.is_negative:
            agreement = correlation(answers, others)
            is_clear = agreement < 0 or (agreement == 0 and mean < 0.5)
            (clear if is_clear else doubtful).append(item)
        elif mean < min(_DENIED, usual - _FAR_BELOW) and _may_be_negative(item):
            doubtful.append(item)
    if options.reverse is None:
        is_turned = np.array([item in (*said, *clear) for item in items])
        doubtful += opposed(items, np.where(is_turned, 1 - units, units))
        if doubtful:
            raise _question(doubtful[0], [each for each in items if each in (*doubtful, *clear)])
    return said + clear


def _may_be_negative(item: Column) -> bool:
    is_judged = sum(item.answers.values()) >= _MIN_ANSWERS
    is_statement = item.form == "words" or len(item.name) > _LONGEST_TOPIC
    return is_judged and is_statement and item.can_be_denied and not is_praise(item.name)


def _question(item: Column, suspects: list[Column]) -> Ambiguous:
    problem = Message.of(
        "its answers run against the other items'. If it is worded negatively, name it in "
        "--reverse. If not, add --reverse none."
    )
    question = "答案的高低与其他题相反。"
    if item.is_negative:
        problem = Message.of(
            "it is worded negatively, but answered as if more were better. To score it in "
            "reverse, name it in --reverse. If not, add --reverse none."
        )
        question = "题目像是反向题，答案却不像。"
    question += "请选出反向计分的题目，没有则不选。"
    return item.ambiguous(problem, question, "reverse", *(each.heading for each in suspects))
