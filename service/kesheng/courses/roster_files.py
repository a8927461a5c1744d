"""Reads student numbers, and the classes that they are listed under, from the registrar's table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kesheng.errors import BadInput, Message
from kesheng.tables import Row, Table, table_in
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.notes import spans
from kesheng.tables.roles import Kind, roles_of
from kesheng.tables.summaries import is_label
from kesheng.tables.table import fold

# Of several headings for one field, the first listed wins.
HEADINGS = {
    Use.STUDENT: "学号 学生学号 学工号 学生编号 studentid studentno studentnumber",
    Use.COURSE_CODE: "课程代码 课程号 课程编号 课程编码 coursecode courseid",
    Use.COURSE: "课程名称 课程名 课程 科目 course coursename",
    Use.CLASS: "教学班名称 教学班 教学班号 课序号 上课班级 班号 section",
    Use.GROUP: "班级 行政班 行政班级 班级名称 class",  # the student's own, which may name the class
    Use.TEACHER: "教师姓名 任课教师 授课教师 主讲教师 上课教师 任课老师 教师 teacher",
    Use.STAFF_NUMBER: "教师工号 工号 教工号 职工号 教师编号 教师号 teacherid staffid",
    Use.TERM: "学年学期 开课学期 学期 term semester",
    Use.YEAR: "学年",
    Use.STATUS: "选课状态 修读状态 状态 status",
}
_STUDENT_NUMBER = re.compile(r"(?!\d{4}-\d\d?-\d\d?$)(?=.*\d)[a-z\d][a-z\d_-]{0,31}", re.ASCII)
_SPOILT_NUMBER = re.compile(r"\d(?:[.,]\d+)?e\+\d+|\w*\d\w*\*+\w*|#{3,}", re.ASCII)
_HAS_LEFT = re.compile("退课|退选|已退|退学|dropped|withdrawn")


class Listing(NamedTuple):
    """This is how a file names a class. Any part may be empty."""

    code: str
    course: str
    section: str
    group: str
    teacher: str
    staff_number: str
    term: str
    year: str


_LISTED_BY = Use.COURSE_CODE, Use.COURSE, Use.CLASS, Use.GROUP, Use.TEACHER, Use.STAFF_NUMBER


@dataclass
class Enrolment:
    numbers: set[str] = field(default_factory=set)
    rows: list[int] = field(default_factory=list)


def plain_number(written: str) -> str:
    """Undo what a spreadsheet does to a number: 0012345, '0012345 and 12,345.0 are all 12345."""
    text = re.sub(r"^'|^=?\"|\"$|[\u200b-\u200f\ufeff]", "", fold(written))
    if whole := re.fullmatch(r"(\d+|\d{1,3}(?:[,.]\d{3})+)(?:[.,]0{1,2})?", text):
        text = re.sub(r"\D", "", whole[1])
    if (exact := re.fullmatch(r"(\d)[.,](\d+)e\+(\d\d?)", text)) and len(exact[2]) == int(exact[3]):
        text = exact[1] + exact[2]
    return text.lstrip("0")


def read_enrolments(
    file: BinaryIO, path: Path, *, sheet: str | None = None
) -> tuple[dict[Listing, Enrolment], Account]:
    """Neither the account nor an error quotes a student, since both are stored."""
    table = table_in(file, path, sheet=sheet)
    columns = _find_columns(table)
    listed_by = [columns[use][:1] for use in (*_LISTED_BY, Use.TERM, Use.YEAR)]
    enrolments: dict[Listing, Enrolment] = defaultdict(Enrolment)
    blank, left = [], []
    totals = {row for index in columns[Use.STUDENT] for row in _totals(table.rows, index)}
    for row in table.rows:
        if row.number in totals or not (numbers := _numbers_in(row, columns[Use.STUDENT])):
            blank.append(row.number)
        elif any(_HAS_LEFT.search(fold(row.cells[index])) for index in columns[Use.STATUS]):
            left.append(row.number)
        else:
            listing = Listing(*(row.cells[at[0]] if at else "" for at in listed_by))
            enrolments[listing].numbers |= numbers
            enrolments[listing].rows.append(row.number)
    if not enrolments:
        raise BadInput("{path} lists no student.", path=path)
    notes = list(table.notes)
    if blank:
        notes.append(Message.of("Rows with no student number: {rows}.", rows=spans(blank)))
    if left:
        notes.append(Message.of("Rows of students who have withdrawn: {rows}.", rows=spans(left)))
    read = Message.of(
        "{students:,} students from {rows:,} rows",
        students=len(set().union(*(each.numbers for each in enrolments.values()))),
        rows=len(table.rows) - len(blank) - len(left),
    )
    use_of = {index: use for use, indexes in columns.items() for index in indexes}
    uses = (
        ColumnUse(table.column_numbers[index], heading, use_of.get(index, Use.LEFT_OUT))
        for index, heading in enumerate(table.columns)
    )
    return enrolments, Account(table.sheets, read, tuple(uses), tuple(notes))


def _find_columns(table: Table) -> dict[Use, list[int]]:
    """A printed roster may set two lists side by side, so a use can have several columns."""
    indexes = defaultdict(list)
    for index, name in enumerate(table.columns):
        tiers = table.headings[index] if table.headings else ()
        for heading in {re.sub(r"\(.*\)|[\W_]", "", fold(each)) for each in (name, *tiers)}:
            indexes[heading].append(index)
    columns = {
        use: next((indexes[each] for each in headings.split() if each in indexes), [])
        for use, headings in HEADINGS.items()
    }
    if not table.has_header:
        ids = [index for index, role in enumerate(roles_of(table)) if role.kind is Kind.ID]
        columns[Use.STUDENT] = ids if len(ids) == 1 else []
    if not columns[Use.STUDENT]:
        raise BadInput("The table needs the heading 学号.")
    return columns


def _totals(rows: Iterable[Row], index: int) -> Iterator[int]:
    """Yield the rows that add up the student numbers above, which other tables take for ids."""
    total = subtotal = largest = 0
    for row in rows:
        if not re.fullmatch(r"\d{1,32}", number := plain_number(row.cells[index]), re.ASCII):
            continue
        value = int(number)
        if value > 2 * largest > 0 and (
            value in (total, subtotal) or any(map(is_label, row.cells))
        ):
            subtotal = 0
            yield row.number
        else:
            total, subtotal, largest = total + value, subtotal + value, max(largest, value)


def _numbers_in(row: Row, indexes: list[int]) -> set[str]:
    numbers = {plain_number(row.cells[index]) for index in indexes}
    if any(map(_SPOILT_NUMBER.fullmatch, numbers)):
        raise BadInput(
            "Row {number}: the student number is rounded or masked, as in 2.02E+11 or 2023****."
            " Export the roster again, and bring the file without saving it in Excel.",
            number=row.number,
        )
    return set(filter(_STUDENT_NUMBER.fullmatch, numbers))
