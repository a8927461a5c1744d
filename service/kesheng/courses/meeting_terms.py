"""The terms in which registrars write a time: weeks, weekdays, periods, hours and dates."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date, time, timedelta
from enum import Enum, auto
from typing import Any, NamedTuple

from kesheng.accounts.names import MAX_NAME_CHARACTERS
from kesheng.courses.meetings import MAX_PERIOD, MAX_WEEK, WEEKDAYS, Hours, Periods, runs
from kesheng.errors import BadInput

MAX_RANGE_DAYS = 7 * MAX_WEEK
EARLIEST_HOUR = 6  # an earlier one is an afternoon's, or a mistake


class Kind(Enum):
    WEEKS = auto()
    PARITY = auto()
    WEEKDAYS = auto()
    DATES = auto()
    PERIODS = auto()
    HOURS = auto()
    ROOM = auto()
    WORD = auto()  # of a room, or a teacher's name
    COMMA = auto()
    STOP = auto()


class Term(NamedTuple):
    kind: Kind
    value: Any = None


_NUMERALS = "一二三四五六七八九"
_ENGLISH_DAYS = "mon", "tue", "wed", "thu", "fri", "sat", "sun"
_TO = r" ?(?:[-~至到‐-―−〜]+|to) ?"
_AND = r" ?[,、和] ?"
_SOME = f"{{0,{MAX_WEEK}}}"  # where * would make a long list slow to refuse
_NUMBER = rf"(?:\d{{1,2}}(?!\d)|[{_NUMERALS}]?十[{_NUMERALS}]?|[{_NUMERALS}])"
_RUN = rf"(?:第 ?)?{_NUMBER}(?:[周节]?{_TO}第?{_NUMBER}){_SOME}"
_PARITY = r"(?: ?(?:[(\[|] ?[单双全]部?周? ?[)\]]?|[单双]周))"
_WEEK_RUN = rf"{_RUN}(?:{_PARITY}|[单双])?"
_WEEKS_END = (
    rf"[)\]]?(?: ?(?:周|\(\[?周\]?\))(?:{_PARITY}|[单双](?!\w))?|{_PARITY}|[单双]周?(?!\w))"
)
_WEEK_LIST = rf"{_WEEK_RUN}(?:{_AND}{_WEEK_RUN}){_SOME}{_WEEKS_END}"
_DAY_WORD = "(?:星期|礼拜|周)"
_DAY = f"[{WEEKDAYS}天]"
_WEEKDAY = (
    rf"(?:{_DAY_WORD} ?{_DAY}|(?:星期|礼拜)[1-7](?![\d:])|(?<![a-z])"
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?(?![a-z]))"
)
_DATE = r"(?<!\d)\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?!\d)[日号]?"
_HALF_DAY = "上午|早上|中午|下午|晚上"
_TIME = rf"(?:({_HALF_DAY}) ?)?(\d\d?)[:点](\d\d)分?(?::\d\d(?:\.\d+)?)?(?: ?([ap])\.?m\.?)?"
_PERIOD_LIST = rf"{_RUN}(?:{_AND}{_RUN}){_SOME}[)\]]? ?小?节"


def plain(text: str) -> str:
    """Drop the differences of width and spacing. A line's end parts meetings as ; does."""
    lines = unicodedata.normalize("NFKC", text).splitlines()
    words = (" ".join(line.split()) for line in lines)
    return "".join(filter(str.isprintable, ";".join(filter(None, words))))


def terms_in(text: str) -> Iterator[Term]:
    """Read `plain` text from left to right."""
    text, at, word, last = text + ";", 0, "", Kind.STOP
    while at < len(text):
        # Inside a room such as A1-12, digits start nothing.
        is_inside = word[-1:].isascii() and word[-1:].isalnum() and text[at].isdigit()
        term, end = (None, 0) if is_inside else _term_at(text, at, Kind.WORD if word else last)
        if term is None and text[at] != " " and len(word) < MAX_NAME_CHARACTERS:
            word, at = word + text[at], at + 1
            continue
        for each in filter(None, (_word(word, last), term)):
            last = each.kind
            yield each
        word, at = "", max(end, at + 1)


def date_in(text: str) -> date:
    try:
        if re.fullmatch(_DATE, text):
            return date(*map(int, re.findall(r"\d+", text)))
    except ValueError:
        pass
    raise BadInput("{typed} is not a date. Write it as 2026-09-07.", typed=text)


def _term_at(text: str, at: int, last: Kind) -> tuple[Term | None, int]:
    for kind, pattern, read in _PATTERNS:
        if found := pattern.match(text, at):
            return Term(kind, read(found[0])), found.end()
    if last is Kind.WEEKDAYS and (bare := _BARE_PERIODS.match(text, at)):
        return Term(Kind.PERIODS, _periods(bare[0])), bare.end()
    return None, 0


def _word(text: str, last: Kind) -> Term | None:
    """What looks like part of a time must not pass for a room."""
    word = text.strip("{}[]<>【】:-.。").lstrip(")").rstrip("(")
    if word[:1] + word[-1:] == "()":
        word = word[1:-1]
    is_loose_number = last is not Kind.WORD and re.fullmatch(r"第?\d\d?", word)
    if is_loose_number or _STRAY.search(word) or len(text) == MAX_NAME_CHARACTERS:
        raise BadInput("“{typed}” cannot be read as weeks, a day or a time.", typed=text)
    says_something = any(map(str.isalnum, word)) and not _FILLER.fullmatch(word)
    return Term(Kind.WORD, word) if says_something else None


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    tens, ten, units = text.rpartition("十")
    value = {numeral: number for number, numeral in enumerate(_NUMERALS, 1)}
    return (10 * value.get(tens, 1) if ten else 0) + value.get(units, 0)


def _run(text: str, limit: int) -> range:
    numbers = [_number(each) for each in re.findall(_NUMBER, text)]
    if numbers != sorted(numbers):
        raise BadInput("{typed} ends before it begins.", typed=text)
    if not 1 <= numbers[0] <= numbers[-1] <= limit:
        raise BadInput("{typed} must be from 1 to {limit}.", typed=text, limit=limit)
    return range(numbers[0], numbers[-1] + 1)


def parity_in(text: str) -> int | None:
    """Return the remainder of the weeks that are meant."""
    return 1 if "单" in text else 0 if "双" in text else None


def _weeks(text: str) -> frozenset[int]:
    """In 1-4,7-15周(单) only the last run is of odd weeks."""
    weeks: set[int] = set()
    for item in re.split(_AND, text):
        run, parity = _run(item, MAX_WEEK), parity_in(item)
        if not (kept := [week for week in run if parity in (None, week % 2)]):
            raise BadInput("{typed} leaves no week.", typed=item)
        weeks.update(kept)
    return frozenset(weeks)


def _weekdays(text: str) -> list[int]:
    def index(name: str) -> int:
        if name[:3].lower() in _ENGLISH_DAYS:
            return _ENGLISH_DAYS.index(name[:3].lower())
        return int(name[-1]) - 1 if name[-1].isdigit() else WEEKDAYS.find(name[-1]) % 7

    days: list[int] = []
    for link, name in re.findall(rf"(?i)({_TO})?({_WEEKDAY}|{_DAY})", text):
        if link and index(name) < days[-1]:
            raise BadInput("{typed} ends before it begins.", typed=text)
        days += range(days[-1] + 1 if link else index(name), index(name) + 1)
    return sorted(set(days))


def _dates(text: str) -> list[date]:
    days: list[date] = []
    for link, written in re.findall(rf"(?i)({_TO})?({_DATE})", text):
        last = date_in(written)
        count = (last - days[-1]).days if link else 1
        if not 0 <= count <= MAX_RANGE_DAYS:
            raise BadInput("{typed} is not a range of days within one term.", typed=text)
        days += (last - timedelta(days=ago) for ago in reversed(range(count)))
    return days


def _periods(text: str) -> list[Periods]:
    if "大节" in text:
        raise BadInput("{typed} does not say which periods it takes. Write 第1-2节.", typed=text)
    if pairs := re.fullmatch(r"[(\[第 ]*((?:\d\d){2,})[)\] 节]*", text):
        text = ",".join(re.findall("..", pairs[1]))
    numbers = [each for item in re.split(_AND, text) for each in _run(item, MAX_PERIOD)]
    if re.match("下午|晚上", text) and min(numbers) <= 4:
        raise BadInput("{typed} does not say which periods it takes. Write 第1-2节.", typed=text)
    return [Periods(*run) for run in runs(numbers)]


def _hours(text: str) -> list[Hours]:
    found = re.findall(f"(?i){_TIME}", re.sub(_DATE, " ", text))
    if len(found) == 1:
        raise BadInput("{typed} does not say when the class ends.", typed=text)
    halves = [(half or letter).lower() for half, _, _, letter in found]
    start, end = (_hour(int(it[1]), half) for it, half in zip(found, halves, strict=True))
    # 下午2:00-3:40 and 2:00-3:40 PM say it once for both.
    if halves[0] and not halves[1] and end < start:
        end += 12
    if halves[1] == "p" and not halves[0] and start + 12 <= end:
        start += 12
    try:
        hours = Hours(time(start, int(found[0][2])), time(end, int(found[1][2])))
    except ValueError:
        hours = None
    if hours is None or start < EARLIEST_HOUR:
        raise BadInput("{typed} is not a time of class. Write it as 14:00-15:40.", typed=text)
    if hours.end <= hours.start:
        raise BadInput("{typed} ends before it begins.", typed=text)
    return [hours]


def _hour(hour: int, half: str) -> int:
    is_late = half in ("下午", "晚上", "p") or (half == "中午" and hour < EARLIEST_HOUR)
    return hour + 12 if is_late and hour < 12 else hour


def _compiled(
    *patterns: tuple[Kind, str, Callable[[str], object]],
) -> list[tuple[Kind, re.Pattern[str], Callable[[str], object]]]:
    return [(kind, re.compile(pattern, re.IGNORECASE), read) for kind, pattern, read in patterns]


# The first that fits wins.
_PATTERNS = _compiled(
    (Kind.ROOM, "@[^;]*", lambda text: text[1:].strip()),
    (Kind.STOP, "[;|]", str),
    (Kind.COMMA, "[,、/]", str),
    (Kind.DATES, rf"{_DATE}(?:(?:{_TO}|{_AND}){_DATE})*(?:T(?=\d))?", _dates),
    (Kind.HOURS, rf"{_TIME}(?:{_TO}(?:{_DATE}[ T])?{_TIME})?", _hours),
    (Kind.PARITY, rf"[单双每](?=周{_DAY})|[单双每全]周|全学期|\([单双]\)", parity_in),
    (Kind.WEEKS, rf"\[?{_WEEK_LIST}(?:{_AND}{_WEEK_LIST})*(?<!周(?={_DAY}(?!{_TO})))", _weeks),
    # In 1-16周三 one 周 serves twice.
    (Kind.WEEKS, rf"\d\d?{_TO}\d\d?(?=周{_DAY})", _weeks),
    (
        Kind.WEEKDAYS,
        rf"{_WEEKDAY}(?:(?:{_TO}|{_AND}|/| ){_WEEKDAY}|(?:{_TO}|{_AND}){_DAY}(?![节周]))*"
        rf"|{_DAY}(?= ?[(\[]\d)",
        _weekdays,
    ),
    (
        Kind.PERIODS,
        rf"(?:(?:{_HALF_DAY}) ?)?(?:第?{_RUN}大节|第?(?:[01]\d){{2,}}节"
        rf"|{_PERIOD_LIST}(?:{_AND}{_PERIOD_LIST})*)",
        _periods,
    ),
)
_BARE_PERIODS = re.compile(  # straight after a weekday, they need no 节
    rf"[(\[]?(?:(?:0\d|1[0-4]){{2,}}|\d\d?(?:(?:{_TO}|,)\d\d?)*)[)\]]?"
    r"(?=[;{ ]|,(?!\d))"
)
_FILLER = re.compile(f"每|第|上课|时间|地点|教室|周次|节次|{_HALF_DAY}")
_STRAY = re.compile(
    rf"\d ?[周节州月]|星期|礼拜|周\d|\d[:点]\d|隔周|除|不含|[前后上下]半|^第?\d\d?{_TO}\d\d?$"
    r"|^(?:周.?|[单双节前后])$"
)
