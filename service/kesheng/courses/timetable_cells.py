"""What registrars write in a timetable's cells for teachers, numbers and class sizes."""

import re
import unicodedata

from kesheng.accounts.names import MAX_NAME_CHARACTERS, checked_name, visible
from kesheng.accounts.users import as_username
from kesheng.courses.catalogue import checked_class_size
from kesheng.errors import BadInput
from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.table import fold

_LIST_SEPARATOR = re.compile(r"[,，、;；/|\n]")
_ROOM_SEPARATOR = re.compile(r"[,，、;；|\n]")
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:[, ]\d{3})+|(?:\.\d{3}){2,})")  # 6.001 is a code
_NOBODY = re.compile(
    r"(?:外聘|新进)?(?:任课)?(?:教师|老师)?"
    r"(?:[待未暂]定|待[聘排]|(?:待|[暂尚]?未)(?:安排|分配|确定|指定)|暂?[无缺]|空缺?|外聘)"
    r"(?:任课)?(?:教师|老师)?[\da-z]?\d?"
    r"|tb[adc]|tobe(?:announced|decided|determined|confirmed)|none|unassigned|staff|x{2,}|0*"
)


def composed(text: str) -> str:
    """A Mac may write é as two characters, which would make another name of it."""
    return unicodedata.normalize("NFC", text)


def rooms_in(*cells: str) -> str:
    """Name each room once. No row is skipped for its rooms, so too long a list is cut short."""
    named = (visible(room) for cell in cells for room in _ROOM_SEPARATOR.split(cell))
    rooms = {fold(room): room for room in named if room and not is_nobody(room)}
    return "、".join(sorted(rooms.values()))[:MAX_NAME_CHARACTERS]


def is_nobody(name: str) -> bool:
    return is_placeholder(name) or bool(_NOBODY.fullmatch(re.sub(r"[\W_]", "", fold(name))))


def teachers_in(names_cell: str, numbers_cell: str) -> list[tuple[str, str]]:
    """List each teacher's name and staff number. One of the two may be empty."""
    names, numbers = _listed(names_cell), _listed(numbers_cell)
    if len(names) == 1 and _IN_THOUSANDS.fullmatch(numbers_cell):
        numbers = [numbers_cell]
    if not visible(names_cell):
        names = [""] * len(numbers)
    elif len(names) != len(numbers) or not any(numbers):
        names, numbers = list(filter(None, names)), list(filter(None, numbers))
        if names and numbers and len(names) != len(numbers):
            raise BadInput("The numbers of teachers and of staff numbers differ.")
        numbers = numbers[: len(names)] or [""] * len(names)
    return [
        (checked_name(name, required=False), as_username(code_in(number)))
        for name, number in zip(names, numbers, strict=True)
        if name or (number and not visible(names_cell))  # 待定 may have a number of its own
    ]


def code_in(cell: str) -> str:
    """Read a staff number, a course's code or a class's, which a spreadsheet may have reworked."""
    code = "" if is_placeholder(cell) else checked_name(cell, required=False).lstrip("'")
    if short := re.fullmatch(r"(\d)[.,](\d+)e\+(\d+)", fold(code)):
        if len(short[2]) != int(short[3]):
            raise BadInput("{typed} has lost digits. Format its column as text.", typed=cell)
        return short[1] + short[2]
    if _IN_THOUSANDS.fullmatch(code):
        return re.sub(r"\D", "", code)
    return re.sub(r"^(\d+)\.0+$", r"\1", code)


def bare(code: str) -> str:
    """Give one spelling to a code, with or without the leading zeros that spreadsheets lose."""
    folded = fold(code)
    return folded.lstrip("0") or "0" if folded.isdecimal() else folded


def class_size_in(cell: str) -> int | None:
    if is_placeholder(cell):
        return None
    size = number_in(re.sub(r",(?=\d{3})|人$", "", fold(cell)))
    if size is None or size < 0 or not size.is_integer():
        raise BadInput("{typed} is not a class size.", typed=cell)
    return checked_class_size(int(size) or None)


def _listed(cell: str) -> list[str]:
    """A placeholder is an empty item, so that names and numbers stay in step."""
    items = [] if is_placeholder(cell) else _LIST_SEPARATOR.split(cell)
    return ["" if is_nobody(item) else item.strip() for item in items]
