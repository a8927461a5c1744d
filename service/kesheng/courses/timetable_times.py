"""Reads when a row's class meets, from one cell or from a column for each part of that."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import TypeVar

from kesheng.courses.meeting_terms import Kind, plain
from kesheng.courses.meeting_text import Draft, drafts_in, is_field_work, meetings_of
from kesheng.courses.meetings import MAX_PERIOD, WEEKDAYS, Meeting, Periods
from kesheng.courses.timetable_cells import is_nobody, rooms_in
from kesheng.errors import BadInput
from kesheng.tables.account import Use
from kesheng.tables.cells import number_in

HEADINGS = {
    Use.TIMES: "上课时间地点 上课时间及地点 时间地点 上课时间 授课时间 上课安排 排课信息 时间"
    " 星期节次 times time schedule",
    Use.WEEKS: "上课周次 周次 起止周 起止周次 起始结束周 教学周 weeks",
    Use.FIRST_WEEK: "开始周 起始周 开始周次 起始周次 firstweek",
    Use.LAST_WEEK: "结束周 终止周 结束周次 终止周次 lastweek",
    Use.PARITY: "单双周 单双",
    Use.WEEKDAY: "星期 星期几 上课星期 周几 weekday day",
    Use.DATE: "上课日期 授课日期 日期 date",
    Use.PERIODS: "上课节次 节次 开始节次 起始节次 开始节 起始节 periods period",
    Use.LAST_PERIOD: "结束节次 终止节次 结束节 lastperiod",
    Use.PERIOD_COUNT: "连上节数 持续节次 持续节数 节数",
    Use.START: "开始时间 上课开始时间 起始时间 starttime start",
    Use.END: "结束时间 下课时间 上课结束时间 endtime end",
}
REMEMBERED_ROWS = 5000  # a timetable has few different ones

Item = TypeVar("Item")

_EXCEL_DAY_ZERO = date(1899, 12, 30)
_MANGLED = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?月\d\d?日|\d\d?-[A-Za-z]{3}|4\d{4}")


def meetings_by_teacher(
    fields: Mapping[Use, str], teachers: Collection[str]
) -> dict[str, tuple[Meeting, ...]]:
    """A meeting that names some of the row's teachers is theirs alone."""
    drafts, source = _row_drafts(*(fields.get(use, "") for use in HEADINGS))
    found: dict[str, list[Meeting]] = {name: [] for name in teachers}
    for draft, room in zip(drafts, _rooms(fields.get(Use.ROOM, ""), len(drafts)), strict=True):
        words = draft.get(Kind.WORD, ())
        placed = draft | {Kind.WORD: [word for word in words if word not in teachers]}
        meetings = meetings_of(placed | ({Kind.ROOM: room} if room else {}), source)
        for name in [word for word in teachers if word in words] or teachers:
            found[name] += meetings
    return {name: tuple(meetings) for name, meetings in found.items()}


@lru_cache(REMEMBERED_ROWS)
def _row_drafts(*written: str) -> tuple[list[Draft], str]:
    """Return them with the words that they came from, for a message."""
    cells = {
        use: "" if is_nobody(it) else plain(it) for use, it in zip(HEADINGS, written, strict=True)
    }
    drafts = [each for each in _side_by_side(list(_columns(cells))) if not is_field_work(each)]
    return drafts, " ".join(filter(None, cells.values()))


def _columns(cells: Mapping[Use, str]) -> Iterator[list[Draft]]:
    """Yield what each column says of each meeting. What comes first prevails."""

    def ranges(first: str, last: str) -> str:
        if not (first and last):
            return first or last
        pairs = _in_step([first.split(";"), last.split(";")])
        return ";".join(f"{_whole(start)}-{_whole(end)}" for start, end in pairs)

    times, start, end = (_each(cells[use], _clock) for use in (Use.TIMES, Use.START, Use.END))
    if end and not start and not re.search("[周期节]", times):  # 上课时间 beside 下课时间
        times, start = "", times
    yield drafts_in(_each(times, _coded_time))
    for cell, spell, kinds in (
        (cells[Use.WEEKS], _weeks, {Kind.WEEKS, Kind.PARITY}),
        (ranges(cells[Use.FIRST_WEEK], cells[Use.LAST_WEEK]), _weeks, {Kind.WEEKS}),
        (cells[Use.PARITY], _parity, {Kind.PARITY}),
        (cells[Use.WEEKDAY], _weekday, {Kind.WEEKDAYS}),
        (cells[Use.DATE], _date, {Kind.DATES}),
        (ranges(cells[Use.PERIODS], cells[Use.LAST_PERIOD]), _periods, {Kind.PERIODS, Kind.HOURS}),
        (ranges(start, end), str, {Kind.HOURS, Kind.DATES}),
    ):
        drafts = [_part(item.strip(), spell, kinds) for item in cell.split(";") if item.strip()]
        yield _lengthened(drafts, cells[Use.PERIOD_COUNT]) if spell is _periods else drafts


def _part(item: str, spell: Callable[[str], str], kinds: Collection[Kind]) -> Draft:
    drafts = drafts_in(spell(item))
    if len(drafts) != 1 or Kind.WORD in drafts[0] or drafts[0].keys().isdisjoint(kinds):
        raise BadInput("“{typed}” cannot be read as weeks, a day or a time.", typed=item)
    return drafts[0]


def _side_by_side(columns: Sequence[list[Draft]]) -> Iterator[Draft]:
    for parts in _in_step([column for column in columns if column]):
        yield {kind: value for part in reversed(parts) for kind, value in part.items()}


def _in_step(lists: Sequence[list[Item]]) -> Iterator[tuple[Item, ...]]:
    """A list of one holds for all."""
    count = max(map(len, lists), default=0)
    if any(len(each) not in (1, count) for each in lists):
        raise BadInput("The columns list different numbers of times.")
    return zip(*(each * (count // len(each)) for each in lists), strict=True)


def _rooms(cell: str, count: int) -> list[str]:
    """Rooms that cannot be paired with the meetings leave each one's unknown."""
    text = plain(cell) if count else ""
    for listed in (text.strip(";").split(";"), re.split("[;,、|]", text)):
        if len(listed) == count:
            return list(map(rooms_in, listed))
    only = rooms_in(text)
    return [only if count == 1 or "、" not in only else ""] * count


def _lengthened(drafts: list[Draft], count_cell: str) -> list[Draft]:
    """With 节次 3 and 连上节数 2, it ends in period 4."""
    count = int(number_in(count_cell) or 1)

    def longer(first: int, last: int) -> Periods:
        if first == last and not first <= first + count - 1 <= MAX_PERIOD:
            raise BadInput("{typed} must be from 1 to {limit}.", typed=count_cell, limit=MAX_PERIOD)
        return Periods(first, first + count - 1 if first == last else last)

    return [
        each | {Kind.PERIODS: [longer(*span) for span in each[Kind.PERIODS]]}
        if Kind.PERIODS in each
        else each
        for each in drafts
    ]


def _each(cell: str, spell: Callable[[str], str]) -> str:
    return ";".join(spell(item.strip()) for item in cell.split(";")) if cell else ""


def _whole(item: str) -> str:
    """A spreadsheet may show 3 as 3.0 or 3E+00, or keep it as text behind a quote."""
    item = item.strip().lstrip("'")
    number = number_in(item) if re.search(r"(?i)[.,]0+$|e\+", item) else None
    return str(int(number)) if number and number.is_integer() else item


def _unmangled(item: str) -> str:
    if _MANGLED.fullmatch(item):
        raise BadInput(
            "A spreadsheet has made the date {typed} of this. Format its column as text.",
            typed=item,
        )
    return _whole(item)


def _clock(item: str) -> str:
    """Excel keeps a time as a share of a day, and may give it the date on which it counts from."""
    if re.fullmatch(r"0[.,]\d+", item):
        return "{}:{:02}".format(*divmod(round(float(item.replace(",", ".")) * 24 * 60), 60))
    return re.sub(r"^(?:1899|1900|1904)[-/]\d\d?[-/]\d\d?[ T]", "", item)


def _coded_time(item: str) -> str:
    """30304 is Wednesday's periods 3 and 4."""
    if not re.fullmatch(r"[1-7](?:[01]\d)+(?:,[1-7](?:[01]\d)+)*", item := _whole(item)):
        return item
    return ",".join(f"{_weekday(code[0])} {_periods(code[1:])}" for code in item.split(","))


def _weeks(item: str) -> str:
    if re.fullmatch("[01]{16,}", item):  # a digit for each week
        return ",".join(str(week) for week, bit in enumerate(item, 1) if bit == "1") + "周"
    return item + "周" if (item := _unmangled(item))[-1:].isdigit() else item


def _parity(item: str) -> str:
    if re.fullmatch("全部?周?|单双周?|每周|不分|否|连续周?", item):
        return "每周"
    return item + "周" if item in "单双" else item


def _weekday(item: str) -> str:
    if not re.fullmatch(
        rf"[1-7{WEEKDAYS}天](?: ?[,、/~至-] ?[1-7{WEEKDAYS}天])*", item := _whole(item)
    ):
        return item
    named = re.sub("[1-7]", lambda digit: WEEKDAYS[int(digit[0]) - 1], item)
    return re.sub(f"(?=[{WEEKDAYS}天])", "周", named)


def _date(item: str) -> str:
    if re.fullmatch(r"[45]\d{4}", item := _whole(item)):
        return str(_EXCEL_DAY_ZERO + timedelta(days=int(item)))
    if not re.match(r"\d{4}", item):  # 07/09/2026 may be July's
        raise BadInput("{typed} is not a date. Write it as 2026-09-07.", typed=item)
    return re.sub(r"^(20\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", re.sub(r"[ T]0?0:00(:00)?$", "", item))


def _periods(item: str) -> str:
    item = _unmangled(item)
    if re.fullmatch(r"\d(?:\d\d)+", item):  # 0304 has lost its zero
        item = "0" + item
    return item + "节" if item[-1:].isdigit() and ":" not in item else item
