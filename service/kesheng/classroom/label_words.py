"""The ways that people write a label: stars, five grades, and sentiments."""

import re
from collections.abc import Collection
from math import ceil, floor
from typing import NamedTuple

from kesheng.tables.cells import number_in
from kesheng.tables.rating_words import GRADES, UNSURE, as_grade, word_in
from kesheng.tables.table import fold

_SENTIMENTS = {
    "positive": "positive pos 正面 正向 正 积极 褒义 褒 表扬 肯定 正面评价",
    "negative": "negative neg 负面 负向 负 消极 贬义 贬 批评 否定 负面评价",
    "neutral": "neutral neu 中性 中立 客观 无观点 中性评价",
    "mixed": "mixed 混合 褒贬不一 有褒有贬",
}
_LABEL_OF = {word: label for label, words in _SENTIMENTS.items() for word in words.split()}
# The scales that judge a course, as 同意 and 经常 do not. Sites derive 好评 and 差评 from stars.
_VERDICT_FAMILIES = ("", GRADES, "评", "好", "满意", "good", "satisfied")
_SIMPLIFIED = str.maketrans("負積極貶評優滿較顆揚觀", "负积极贬评优满较颗扬观")
_STARS = re.compile(r"([1-5](?:[.,][05]0?)?|[一二两三四五])(?:颗?星级?|stars?|/5)")
_STAR_SIGNS = re.compile(r"([★⭐*]{1,5})☆*")
_DIGIT_OF = str.maketrans("一二两三四五,", "122345.")


class WrittenLabel(NamedTuple):
    """A label as one cell has it. A bare number means nothing until its column is seen."""

    label: str | None = None
    number: float | None = None


def parse_labels(cells: Collection[str]) -> dict[str, WrittenLabel | None]:
    """Read each cell of one column, in which 差 is the lowest grade unless another word is."""
    words = list(filter(None, map(word_in, cells)))
    are_grades = any(word.family == GRADES for word in words)
    as_grades = are_grades and all(word.level > 1 for word in words)
    return {cell: parse_label(cell, as_grades=as_grades) for cell in cells}


def parse_label(cell: str, *, as_grades: bool = False) -> WrittenLabel | None:
    """Read a cell as a sentiment, a rating from 1 to 5 or a bare number, or else return None."""
    text = fold(cell).translate(_SIMPLIFIED).replace("\ufe0f", "")
    text = re.sub(r"^[a-e][.、](?=\D)", "", text)
    if label := _LABEL_OF.get(text):
        return WrittenLabel(label)
    if (word := word_in(text)) and word.family in _VERDICT_FAMILIES and text not in UNSURE:
        return WrittenLabel(str((as_grade(word) if as_grades else word).level))
    if stars := _STARS.fullmatch(text):
        return WrittenLabel(whole_stars(float(stars[1].translate(_DIGIT_OF))))
    if signs := _STAR_SIGNS.fullmatch(text):
        return WrittenLabel(str(len(signs[1])))
    number = number_in(text.removesuffix("分"))
    return None if number is None else WrittenLabel(number=number)


def whole_stars(stars: float) -> str:
    """Round a rating to whole stars. Halves go towards the middle, which claims least."""
    return str(floor(stars) if stars > 3 else ceil(stars))
