"""Words that stand where a number might: grades, ratings, and reasons for having no mark."""

import re

from kesheng.tables.table import fold

PASS_MARK = 60.0

_MARKS = {
    word: float(mark)
    for mark, words in {
        95: "优秀 优 a",
        85: "良好 良 b",
        75: "中等 中 c",
        65: "及格 合格 d",
        55: "不及格 不合格 差 e f",
    }.items()
    for word in words.split()
}
_SIGNS = {"+": 3.0, "-": -3.0}
_RATING = re.compile(
    r"(?P<very>非常|很|完全|十分|极)?(?:比较|较|基本|有点)?(?P<not>不太?)?(?:满意|同意|符合|赞同)"
)
_NOT_DONE = re.compile(r"缺考|旷考|缺交|未(?:交|提交|完成|学习|开始|观看|参加|参与|做)|无|absent")
_EXCUSED = re.compile(r"缓考|免[修考试]|请假|休学|转学|待批阅?|未批阅?|作弊|违纪|取消资格")


def mark_of(word: str) -> float | None:
    """The middle of a grade's band: 85 for 良好 or B, and 88 for B+."""
    text = fold(word)
    sign = _SIGNS.get(text[-1:], 0.0)
    mark = _MARKS.get(text[:-1] if sign else text)
    return None if mark is None else mark + sign


def rating_of(word: str) -> float | None:
    """From 1 for 不及格 or 很不满意 to 5 for 优秀 or 完全同意."""
    if (mark := mark_of(word)) is not None:
        return (mark - 45) / 10
    if rating := _RATING.fullmatch(fold(word)):
        return 3.0 + (2 if rating["very"] else 1) * (-1 if rating["not"] else 1)
    return 3.0 if fold(word) in ("一般", "中立", "不确定", "说不清") else None


def is_not_done(cell: str) -> bool:
    return bool(_NOT_DONE.fullmatch(fold(cell)))


def is_excused(cell: str) -> bool:
    """Whether there is no mark, for a reason that says nothing of the student's work."""
    return bool(_EXCUSED.fullmatch(fold(cell)))
