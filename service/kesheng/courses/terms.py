"""Academic terms, named as registrars write them: 2026-2027-1 is the autumn of 2026."""

import re
from datetime import datetime

from kesheng.errors import BadInput
from kesheng.tables.terms import term_name

_NAME = re.compile(r"20(\d\d)-20(\d\d)-[123]")


def term_at(moment: datetime) -> str:
    local = moment.astimezone()
    if 2 <= local.month <= 7:
        return _name(local.year - 1, "2")
    return _name(local.year - (local.month == 1), "1")


def parse_term(typed: str) -> str:
    name = _NAME.fullmatch(term_name(typed))
    if name and int(name[2]) == int(name[1]) + 1:
        return name[0]
    raise BadInput("{typed} is not a term. Write it as 2026-2027-1.", typed=typed)


def _name(first_year: int, number: str) -> str:
    return f"{first_year}-{first_year + 1}-{number}"
