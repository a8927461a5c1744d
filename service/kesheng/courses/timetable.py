"""Reads courses and their teachers from the registrar's table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kesheng.accounts.names import checked_name
from kesheng.accounts.users import as_username
from kesheng.courses.catalogue import checked_class_size
from kesheng.courses.terms import parse_term, term_at
from kesheng.errors import BadInput, KeshengError, TooLarge
from kesheng.store.schema import utc_now
from kesheng.tables import Table, table_in
from kesheng.tables.table import fold

MAX_ROWS = 50_000
# Of several headings for one field, the first listed wins.
HEADINGS = {
    "course": "课程名称 课程名 课程 科目 course coursename",
    "teacher": "教师姓名 任课教师 授课教师 主讲教师 上课教师 任课老师 教师 姓名 teacher",
    "username": "教师工号 工号 教工号 职工号 教师编号 教师号 账号 username teacherid staffid",
    "department": "开课单位 开课学院 开课院系 院系 学院 部门 department",
    "term": "学年学期 开课学期 学期 term semester",
    "year": "学年 year",
    "section": "教学班名称 教学班 教学班号 课序号 上课班级 班级 班号 section class",
    "size": "选课人数 学生人数 上课人数 人数 classsize size students",
}
_LIST_SEPARATOR = re.compile(r"[,，、;；/]")


@dataclass(frozen=True)
class Entry:
    row_number: int
    course: str
    section: str
    term: str
    department: str
    class_size: int | None
    teacher: str
    username: str


def read_timetable(file: BinaryIO, path: Path, usual_department: str = "") -> list[Entry]:
    table = table_in(file, path)
    if len(table.rows) > MAX_ROWS:
        raise TooLarge("{path} has over {limit:,} rows. Split it.", path=path, limit=MAX_ROWS)
    columns = _find_columns(table)
    entries: list[Entry] = []
    for number, cells in table.rows:
        fields = defaultdict(str, {field: cells[index] for field, index in columns.items()})
        with at_row(number):
            entries.extend(_entries(number, fields, usual_department))
    if not entries:
        raise BadInput("{path} is empty.", path=path)
    return entries


def _find_columns(table: Table) -> dict[str, int]:
    # Templates decorate their headings: *课程名称（必填）.
    plain = (re.sub(r"\(.*\)|[\W_]", "", fold(heading)) for heading in table.columns)
    indexes = {heading: index for index, heading in enumerate(plain)}
    columns = {}
    for field, headings in HEADINGS.items():
        if found := [indexes[heading] for heading in headings.split() if heading in indexes]:
            columns[field] = found[0]
    if not {"course", "teacher"} <= columns.keys():
        raise BadInput("The table needs the headings 课程名称 and 教师姓名.")
    return columns


def _entries(number: int, fields: dict[str, str], usual_department: str) -> Iterator[Entry]:
    """Yield one for each teacher of a shared course, since each gets feedback of their own."""
    teachers = _listed(fields["teacher"])
    usernames = _listed(fields["username"]) or teachers
    if not (fields["course"] and teachers):
        raise BadInput("The course or its teacher is missing.")
    if len(usernames) != len(teachers):
        raise BadInput("The numbers of teachers and of staff numbers differ.")
    size = re.fullmatch(r"(\d{1,9})(?:\.0*)?人?|[-—/]*", fold(fields["size"]).replace(",", ""))
    if size is None:
        raise BadInput("{typed} is not a class size.", typed=fields["size"])
    has_own_year = re.search(r"\d{4}", fields["term"])
    term = fields["term"] if has_own_year else f"{fields['year']}-{fields['term']}".strip("-")
    for teacher, username in zip(teachers, usernames, strict=True):
        yield Entry(
            row_number=number,
            course=checked_name(fields["course"]),
            section=checked_name(fields["section"], required=False),
            term=parse_term(term) if term else term_at(utc_now()),
            department=checked_name(fields["department"], required=False) or usual_department,
            class_size=checked_class_size(int(size[1] or 0) or None),
            teacher=checked_name(teacher),
            username=as_username(username),
        )


def _listed(cell: str) -> list[str]:
    return [item.strip() for item in _LIST_SEPARATOR.split(cell) if item.strip()]


@contextmanager
def at_row(number: int) -> Iterator[None]:
    try:
        yield
    except KeshengError as error:
        raise BadInput("Row {number}: {error}", number=number, error=error) from None
