"""Amounts as learning platforms write them, and as Excel rewrites them: 60%, 12/20, 35.2分钟."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.table import fold


class Unit(StrEnum):
    NUMBER = "number"
    SHARE = "share"  # 1 is the whole: 60% and 12/20 are both 0.6
    MINUTES = "minutes"


class Quantity(NamedTuple):
    value: float
    unit: Unit
    out_of: float | None = None  # the 20 of 12/20


class Quantities(NamedTuple):
    """A column in one unit."""

    values: list[float | None]  # None for a blank, and for a cell in `unread`
    unit: Unit
    out_of: float | None  # the commonest denominator, if the column is of fractions
    unread: list[int]  # the indexes of cells that hold something other than an amount


_MAX_LENGTH = 40
_AMOUNT = r"\d{1,9}(?:[.,]\d+)?"
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[,']\d{3}){1,3}(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(?:\d+,(?:\d{1,2}|\d{4,})|(?:0|\d{4,}),\d+)(?![\d,])")
_POINT_GROUPED = re.compile(r"\d\.\d{3},\d")
_COUNTER = re.compile(r"[次个条分篇天题人项节]$")
_FRACTION = re.compile(rf"({_AMOUNT})[/⁄]({_AMOUNT})(?:\(.*%\))?")
_DURATION = re.compile(
    rf"(?:({_AMOUNT})(?:天|d|days?,?))?(?:({_AMOUNT})(?:个?小时|时|h|hrs?|hours?))?"
    rf"(?:({_AMOUNT})(?:分钟?|m|mins?|minutes?))?(?:({_AMOUNT})(?:秒钟?|s|secs?|seconds?))?"
)
_CLOCK = re.compile(r"(?:(\d{1,4})days?,)?(?:(\d{1,5}):)?(\d{1,5}):([0-5]\d(?:\.\d+)?)")
_MINUTES_IN = (1440, 60, 1, 1 / 60)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
# Excel takes 12/20 for 20 December, and 12/45 for December 1945.
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"19(?P<whole>[3-9]\d)[-/年](?P<month>\d\d?)(?:[-/]0?1|月(?:1日)?)",
        r"(?:20\d\d[-/年])(?P<month>\d\d?)[-/月](?P<whole>\d\d?)日?",
        r"(?P<month>\d\d?)月(?P<whole>\d\d?)日",
        rf"(?P<whole>\d\d?)-{_MONTH}",
        rf"{_MONTH}-(?P<whole>\d\d)",
    )
]

_DATE_HEADING = re.compile(r"日期|时间|生日|年月|date|time|day")
_SHARE_HEADING = re.compile(r"百分比|百分数|[率%]|进度|占比|比例|完成度|percent|pct")
_WEIGHT = re.compile(r"(?:百分比|占比|比例)?[:为]?(\d{1,3}(?:\.\d+)?)%")
_DURATION_HEADING = re.compile(r"时长|用时|耗时|duration")
_HEADING_UNIT = re.compile(
    r"[(\[/_](?:(天|days)|(小时|h|hours)|(分钟|min|minutes)|(秒|s|seconds))[)\]]?$"
)


def quantity_in(cell: str) -> Quantity | None:
    """Read one cell by itself. 85分 is a mark here; its column may show it to be minutes."""
    if len(cell) > _MAX_LENGTH:
        return None
    text = _plain(cell)
    if (number := _number(_COUNTER.sub("", text))) is not None:
        return Quantity(number, Unit.NUMBER)
    if text.endswith("%") and (number := _number(text[:-1])) is not None:
        return Quantity(number / 100, Unit.SHARE)
    if fraction := _FRACTION.fullmatch(text):
        part, whole = map(_float, fraction.groups())
        return Quantity(part / whole, Unit.SHARE, whole) if whole else None
    minutes = _minutes(text)
    return None if minutes is None else Quantity(minutes, Unit.MINUTES)


def read_quantities(heading: str, cells: Sequence[str], unit: Unit | None = None) -> Quantities:
    """Read a column, in `unit` if it can be: a bare 60 among percentages is 60%."""
    name = fold(heading)
    filled = {cell for cell in set(cells) if not _is_blank(cell)}
    found = _read_each(name, filled, unit)
    unit = _unit_of(name, found, unit)
    bare = [each.value for each in found.values() if each.unit is Unit.NUMBER]
    scale = _scale_of_bare_numbers(name, bare, unit)
    value_of = {
        cell: round(each.value * (scale if each.unit is Unit.NUMBER else 1), 10)
        for cell, each in found.items()
        if each.unit in (unit, Unit.NUMBER)
    }
    wholes = Counter(found[cell].out_of for cell in cells if cell in value_of)
    return Quantities(
        [value_of.get(cell) for cell in cells],
        unit,
        next((whole for whole, _ in wholes.most_common() if whole), None),
        [index for index, cell in enumerate(cells) if cell in filled and cell not in value_of],
    )


def weight_in(heading: str) -> float | None:
    """Read the 30 of 课程视频(30%), a column of points towards the final mark."""
    found = _WEIGHT.search(fold(heading))
    return float(found[1]) if found else None


def _read_each(name: str, cells: set[str], expected: Unit | None) -> dict[str, Quantity]:
    # Beside 0,5 the cell 1,234 is no longer a thousand.
    has_decimal_comma = any("," in cell and _DECIMAL_COMMA.search(cell) for cell in cells)
    # And beside 1.203,5 the cell 1.203 is one.
    point = "" if has_decimal_comma and any(map(_POINT_GROUPED.search, cells)) else "."
    found = {
        cell: quantity
        for cell in cells
        if (
            quantity := quantity_in(
                cell.replace(".", point).replace(",", ".") if has_decimal_comma else cell
            )
        )
    }
    dates = {cell: each for cell in cells - found.keys() if (each := _fraction_behind_date(cell))}
    wholes = {each.out_of for each in dates.values()}
    beside_fractions = any(each.out_of for each in found.values())
    all_of_one_whole = len(wholes) == 1 and len(dates) > 1 and not _DATE_HEADING.search(name)
    if beside_fractions or all_of_one_whole or "完成数" in name or expected is Unit.SHARE:
        found |= dates
    if _DURATION_HEADING.search(name) or any(each.unit is Unit.MINUTES for each in found.values()):
        for cell in found:
            if (minutes := _minutes(_plain(cell))) is not None:
                found[cell] = Quantity(minutes, Unit.MINUTES)
    return found


def _unit_of(name: str, found: dict[str, Quantity], expected: Unit | None) -> Unit:
    written = Counter(each.unit for each in found.values() if each.unit is not Unit.NUMBER)
    if written:
        return max(sorted(written), key=written.__getitem__)
    if expected:
        return expected
    says_share = _SHARE_HEADING.search(_WEIGHT.sub("", name))
    if says_share and all(0 <= each.value <= 100 for each in found.values()):
        return Unit.SHARE
    stated = _HEADING_UNIT.search(name)
    return Unit.MINUTES if stated and not stated[1] else Unit.NUMBER


def _scale_of_bare_numbers(name: str, numbers: list[float], unit: Unit) -> float:
    if unit is Unit.SHARE:
        # Excel stores 60% as 0.6, and a video watched again can pass 100%.
        is_percent = sum(number > 1 for number in numbers) > sum(0 < n <= 1 for n in numbers)
        return 0.01 if is_percent and max(numbers) > 3 else 1
    if unit is Unit.MINUTES and (stated := _HEADING_UNIT.search(name)):
        return _MINUTES_IN[(stated.lastindex or 0) - 1]
    return 1


def _fraction_behind_date(cell: str) -> Quantity | None:
    text = _plain(cell[:_MAX_LENGTH]).removesuffix("00:00:00")
    date = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if date is None:
        return None
    month, whole = date["month"], int(date["whole"])
    part = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
    return Quantity(part / whole, Unit.SHARE, whole) if 0 < part <= whole else None


def _minutes(text: str) -> float | None:
    found = _CLOCK.fullmatch(text) or _DURATION.fullmatch(text)
    if not text or not found:
        return None
    parts = zip(found.groups(), _MINUTES_IN, strict=True)
    return sum(_float(amount) * minutes for amount, minutes in parts if amount)


def _number(text: str) -> float | None:
    if _GROUPED.fullmatch(text):
        return float(re.sub("[,']", "", text))
    return number_in(re.sub(r"^([-+]?)\.", r"\g<1>0.", text))


def _float(amount: str) -> float:
    return _number(amount) or 0.0


def _is_blank(cell: str) -> bool:
    return is_placeholder(cell) or _plain(cell) in ("0/0", "")


def _plain(cell: str) -> str:
    """Strip spacing, invisible marks, and the wrappers that keep Excel from converting a cell."""
    text = "".join(each for each in fold(cell) if unicodedata.category(each) != "Cf")
    return text.removeprefix('="').strip("'\"")
