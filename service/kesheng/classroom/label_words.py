"""The ways that people write a label: stars, five grades, and sentiments."""

import re
from typing import NamedTuple

from kesheng.tables.cells import number_in
from kesheng.tables.table import fold

# Shops and course sites derive 好评 and 差评 from stars, so they rate the course, not the words.
_WORDS = {
    "positive": "positive pos 正面 正向 正 积极 褒义 褒 表扬 肯定 正面评价",
    "negative": "negative neg 负面 负向 负 消极 贬义 贬 批评 否定 负面评价",
    "neutral": "neutral neu 中性 中立 客观 无观点 中性评价",
    "mixed": "mixed 混合 褒贬不一 有褒有贬",
    "5": "优秀 优 好评 很好 非常好 非常满意 很满意 excellent",
    "4": "良好 良 好 较好 满意 比较满意 较满意 good",
    "3": "中等 中 中评 一般 average fair",
    "2": "及格 合格 差 较差 不满意 不太满意 pass poor bad",
    "1": "不及格 不合格 差评 很差 非常差 非常不满意 很不满意 fail",
}
_LABEL_OF = {word: label for label, words in _WORDS.items() for word in words.split()}
_SIMPLIFIED = str.maketrans("負積極貶評優滿較顆揚觀", "负积极贬评优满较颗扬观")
_STARS = re.compile(r"([1-5](?:[.,][05]0?)?|[一二两三四五])(?:颗?星级?|stars?|/5)")
_STAR_SIGNS = re.compile(r"([★⭐*]{1,5})☆*")
_DIGIT_OF = str.maketrans("一二两三四五,", "122345.")


class Written(NamedTuple):
    """A label as one cell has it. A bare number means nothing until its column is seen."""

    label: str | None = None
    number: float | None = None


def parse_label(cell: str) -> Written | None:
    text = fold(cell).translate(_SIMPLIFIED).replace("\ufe0f", "")
    if label := _LABEL_OF.get(re.sub(r"^[a-e][.、]", "", text)):
        return Written(label)
    if stars := _STARS.fullmatch(text):
        return Written(whole_stars(float(stars[1].translate(_DIGIT_OF))))
    if signs := _STAR_SIGNS.fullmatch(text):
        return Written(str(len(signs[1])))
    number = number_in(text.removesuffix("分"))
    return None if number is None else Written(number=number)


def whole_stars(stars: float) -> str:
    """Halves go towards the middle, which claims least."""
    return str(int(stars) if stars > 3 else -int(-stars // 1))
