"""Terms as files name them, put in the order of time."""

import re

from kesheng.tables.table import fold

_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九十", 1)}
_CHINESE_NUMBER = re.compile("十[一二三四五六七八九]|[一二三四五六七八九十]")
# A season's number within the school year, which starts in autumn.
_SEASONS = {"秋": 1, "fall": 1, "autumn": 1, "春": 2, "spring": 2, "夏": 3, "summer": 3}
_HALVES = {"上": 1, "下": 2}
_SEASON = re.compile("|".join(_SEASONS))
_SCHOOL_YEAR = re.compile(r"(?<!\d)(?:20)?(\d\d)\D{1,2}(?:20)?(\d\d)(?!\d)(.*)")
_PACKED = re.compile(r"20(\d\d)20(\d\d)(0?[123])")
_YEAR = re.compile(r"(?<!\d)(?:20)?(\d\d)(?!\d)")


def term_name(cell: str) -> str:
    """Spell the autumn of 2026 as 2026-2027-1, however it is written. Other names are kept."""
    text = _plain(cell)
    years = _PACKED.fullmatch(text) or _SCHOOL_YEAR.search(text)
    if years and int(years[2]) == int(years[1]) + 1:
        words = _SEASONS | _HALVES
        found = re.findall("|".join([*words, r"\d{1,18}"]), years[3])
        numbers = {words.get(each) or int(each) for each in found}
        if numbers in ({1}, {2}, {3}):
            return _name(int(years[1]), numbers.pop())
    elif (season := _SEASON.search(text)) and (year := _YEAR.search(text)):
        number = _SEASONS[season[0]]
        return _name(int(year[1]) - (number > 1 and "学年" not in text), number)
    return cell


def in_time_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key by which 第二学期 comes before 第十学期, and term 9 before term 10."""
    text = re.sub("[上下]", lambda half: f"-{_HALVES[half[0]]}", _plain(name))
    text = _SEASON.sub(lambda season: f"-{_SEASONS[season[0]]}", text)
    return [
        (int(number), "") if number else (-1, other)
        for number, other in re.findall(r"(\d{1,18})|(\D+)", text)
    ]


def _plain(cell: str) -> str:
    return _CHINESE_NUMBER.sub(
        lambda found: str(sum(map(_DIGITS.__getitem__, found[0]))), fold(cell)
    )


def _name(year: int, number: int) -> str:
    return f"{2000 + year}-{2001 + year}-{number}"
