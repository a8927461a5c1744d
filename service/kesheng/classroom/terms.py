"""Academic terms, named as registrars write them: 2026-2027-1 is the autumn of 2026."""

import re
import unicodedata
from datetime import datetime

from kesheng.errors import BadInput

_SCHOOL_YEAR = re.compile(
    r"(20\d\d)\D{0,2}(?:20)?(\d\d)(?:学年度?)?[-_/(第]*([123一二三上下秋春夏])(?:季?学期|季|\))?"
)
_SEASON = re.compile(r"(20\d\d)年?-?([秋春夏])(?:季?学期|季)?")
_NUMBERS = dict(zip("123一二三上下秋春夏", "12312312123", strict=True))


def term_at(moment: datetime) -> str:
    local = moment.astimezone()
    if 2 <= local.month <= 7:
        return _name(local.year - 1, "2")
    return _name(local.year - (local.month == 1), "1")


def parse_term(typed: str) -> str:
    plain = "".join(unicodedata.normalize("NFKC", typed).split())
    match = _SCHOOL_YEAR.fullmatch(plain)
    if match and int(match[2]) == (int(match[1]) + 1) % 100:
        return _name(int(match[1]), _NUMBERS[match[3]])
    if match := _SEASON.fullmatch(plain):
        return _name(int(match[1]) - (match[2] != "秋"), _NUMBERS[match[2]])
    raise BadInput(f"{typed} is not a term. Write it as 2026-2027-1.")


def _name(first_year: int, number: str) -> str:
    return f"{first_year}-{first_year + 1}-{number}"
