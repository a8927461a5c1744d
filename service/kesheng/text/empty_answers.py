"""Answers that say nothing, such as 无. Staff see none, so a report is not missed among them."""

import unicodedata

_EMPTY = {"", "无", "没有", "暂无", "没了", "没有了", "没什么", "没啥", "略", "无意见"}
_EMPTY |= {"none", "na", "no"}


def is_empty_answer(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each for each in plain if unicodedata.category(each)[0] not in "PZC") in _EMPTY
