"""What a cell says of a sitting: that it was a resit, or why its figure is no mark."""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from kesheng.learning.grade_words import mark_of
from kesheng.learning.headings import heading_words, says
from kesheng.tables.cells import category_in, is_figure, is_placeholder, number_in


class Reason(Enum):
    PENALTY = auto()  # the registrar's fail, which stands
    DEFERRED = auto()
    EXEMPT = auto()
    LEFT = auto()
    ABSENT = auto()


class Status(NamedTuple):
    is_resit: bool
    reason: Reason | None
    work: str = ""  # what it is about, such as 期中, if not the course's result
    is_sure: bool = True  # otherwise it explains a 0, and no other figure


_REASONS = {
    Reason.PENALTY: r"作弊|舞弊|违纪|旷考|禁考|取消(?:考试)?(?:资格|成绩)"
    r"|cheat\w*|misconduct|plagiari\w+|disqualified|barred",
    Reason.DEFERRED: r"^缓$|缓考|延考|缓期|延期考试|defer\w*|postponed|\bdef\b",
    Reason.EXEMPT: r"免[修考试]|exempt\w*|excused|waived|\bex\b",
    Reason.LEFT: r"休学|退[课学选]|转学|转专业|保留学籍|入伍"
    r"|withdr[ae]w\w*|dropped|leave of absence|\bwd?\b",
    Reason.ABSENT: r"^缺$|缺考|未考|弃考|[未没]参?加?考试|[请病事]假|缺席"
    r"|absent|\babs\b|no ?show|(?:did not|didn't) (?:sit|attend)|not sat|incomplete",
}
_REASON = re.compile("|".join(f"(?P<{each.name}>{words})" for each, words in _REASONS.items()))
_RESIT = re.compile(
    r"补考|重修|重考|清考|二考|第[二三23]次|\bre ?(?:sit|take|exam)\w*|\bmake ?up|supplementary"
    r"|\brepeat\b|\b(?:second|2nd) (?:sitting|attempt)"
)
# Under any heading these speak of an exam. The others may be of one day's attendance.
_PLAIN = re.compile(
    "作弊|旷考|缓考|免[修考]|休学|退课|缺考|补考|重修|(?i:deferred|re-?sit|retake|exempt)"
)
_UNSURE = re.compile("[请病事]假|缺席?|incomplete")
_DENIED = re.compile(
    r"[未非不没曾]|无(?!故|成绩)|复学|撤销|驳回|取消|上学[期年]|[次节]"
    r"|\b(?:not|no|non|never|denied|rejected|refused|once|twice|times|days?|last)\b"
)
_WORK = re.compile(
    r"期中|平时|实验|作业|测验|考勤|签到|出勤|第.{1,3}[周章]|mid ?term|quiz|homework|assignment"
    r"|\blab\b|attendance|week ?\d+"
)
_HEADING = re.compile(
    r"备注|状态|标[识志记]|性质|说明|情况$|原因|异动|(?:考试|修读|成绩)(?:类[型别]|方式)"
    r"|\b(?:status|remarks?|notes?|comments?|flag|sitting|attempt|(?:exam|grade) (?:type|code))\b"
)
_ATTEMPT = re.compile(
    r"^(?:(?:修读|考试)(?:次序|轮次)|第几次.*|(?:exam )?(?:attempt|sitting)(?: no| number)?)$"
)
_FLAG = re.compile(r"^(?:是否|is )|(?:标[识志记]|否| flag|\?)$")
_YES = {"1", "是", "y", "yes", "true", "√", "✓", "x"}
_NO = {"0", "否", "n", "no", "false", "×"}
_FIGURE = re.compile(r"\d+(?:\.\d+)?")


def status_in(cell: str, heading: str = "") -> Status | None:
    """Read 缓考, 因病缓考 or 0（缺考）, and pass over 缓考未批准 and 缺考一次."""
    words = heading_words(cell[:200])
    found, is_resit = _REASON.search(words), bool(_RESIT.search(words))
    if not (found or is_resit):
        return None
    is_denied = bool(_DENIED.search(_RESIT.sub("", _REASON.sub("", words))))
    if is_denied and not found and not re.search("[未不]及格|[未不]通过", words):
        return None
    reason = Reason[found.lastgroup] if found and found.lastgroup and not is_denied else None
    # 补考缺考 may be written beside the first sitting's mark.
    is_sure = not (is_resit or _UNSURE.fullmatch(found[0] if found else ""))
    work = work_in(cell) or work_in(heading)
    return Status(is_resit, reason, work, is_sure) if reason or is_resit else None


def statuses_in(heading: str, cells: Collection[str]) -> dict[str, Status]:
    """Read a status column's different cells, which may be answers to a heading like 是否缓考."""
    if says(_ATTEMPT, heading):
        later = [cell for cell in cells if (number_in(cell) or 0) > 1]
        if later:
            return dict.fromkeys(later, Status(True, None))
    answer = status_in(_FLAG.sub("", heading_words(heading)))
    read = {
        cell: answer if category_in(cell) in _YES else status_in(cell, heading) for cell in cells
    }
    return {cell: status for cell, status in read.items() if status}


def is_status_column(heading: str, cells: Collection[str], *, has_repeats: bool) -> bool:
    """Judge by its different cells. Marks or grades with a 缺考 among them are no such column."""
    words = [cell for cell in cells if not is_placeholder(cell)]
    if says(_ATTEMPT, heading):
        return bool(statuses_in(heading, words))
    if _PLAIN.search(heading) and not says(re.compile("[次门]数"), heading):
        is_answered = all(category_in(cell) in _YES | _NO for cell in words)
        if is_answered:
            return bool(statuses_in(heading, words))
    is_headed = says(_HEADING, heading)
    if not is_headed and (work_in(heading) or not _PLAIN.search("\n".join(words))):
        return False
    if are_marks(words):
        return False
    # Where nobody has two rows, a 重修 beside 通过 is a result.
    found = statuses_in(heading, words).values()
    return any(is_headed or has_repeats or status.reason for status in found)


def marked_cells(heading: str, cells: Collection[str]) -> dict[str, Status]:
    """Find the cells of a column of marks that say more than a figure."""
    read = {cell: status_in(cell, heading) for cell in cells if not is_figure(cell)}
    return {cell: status for cell, status in read.items() if status}


def are_marks(cells: Collection[str]) -> bool:
    return sum(bool(figure_in(cell) or mark_of(cell)) for cell in cells if len(cell) < 9) > 2


def figure_in(cell: str) -> str:
    """Return the 60 of 60（补考）, or nothing unless the cell has just one figure."""
    figures = _FIGURE.findall(cell)
    return figures[0] if len(figures) == 1 else ""


def work_in(text: str) -> str:
    found = _WORK.search(heading_words(text[:200]))
    return found[0].replace(" ", "") if found else ""
