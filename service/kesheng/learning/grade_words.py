"""Words that stand where a number might: grades, ratings, and reasons for having no mark."""

import re

from kesheng.tables.rating_words import as_grade, word_in
from kesheng.tables.table import fold

PASS_MARK = 60.0

_LETTERS = {"a": 5, "b": 4, "c": 3, "d": 2, "e": 1, "f": 1}
_SIGNS = {"+": 3.0, "-": -3.0}
# `rating_words` says what a word is worth. A model reads only these spellings, since a stored one
# took any other for a blank, and reading more would change what it predicts.
_GRADE = re.compile("优秀?|良好?|中等?|不?[及合]格|差")
_RATING = re.compile(
    "(?:非常|很|完全|十分|极|比较|较|基本|有点)?(?:不太?)?(?:满意|同意|符合|赞同)|一般|中立|不确定|说不清"
)
_NOT_DONE = re.compile(r"缺考|旷考|缺交|未(?:交|提交|完成|学习|开始|观看|参加|参与|做)|无|absent")
_EXCUSED = re.compile(r"缓考|免[修考试]|请假|休学|转学|待批阅?|未批阅?|作弊|违纪|取消资格")


def mark_of(cell: str) -> float | None:
    """Return the middle of a grade's band: 85 for 良好 or B, and 88 for B+."""
    text = fold(cell)
    sign = _SIGNS.get(text[-1:], 0.0)
    grade = text[:-1] if sign else text
    word = word_in(grade) if _GRADE.fullmatch(grade) else None
    level = as_grade(word).level if word else _LETTERS.get(grade)
    return None if level is None else 45 + 10 * level + sign


def rating_of(cell: str) -> float | None:
    """Rate a word from 1, for 不及格 or 很不满意, to 5, for 优秀 or 完全同意."""
    if (mark := mark_of(cell)) is not None:
        return (mark - 45) / 10
    word = word_in(cell) if _RATING.fullmatch(fold(cell)) else None
    return float(word.level) if word else None


def is_not_done(cell: str) -> bool:
    return bool(_NOT_DONE.fullmatch(fold(cell)))


def is_excused(cell: str) -> bool:
    """Tell whether a mark is missing for a reason that says nothing of the student's work."""
    return bool(_EXCUSED.fullmatch(fold(cell)))
