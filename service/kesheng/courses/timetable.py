"""Reads courses and their teachers from the registrar's table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kesheng.accounts.names import checked_name
from kesheng.accounts.users import as_username
from kesheng.courses.catalogue import checked_class_size
from kesheng.courses.terms import parse_term
from kesheng.errors import Ambiguous, BadInput, KeshengError, Message, TooLarge
from kesheng.tables import Format, Table, format_in, table_in
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.choosing import tables_of
from kesheng.tables.notes import on_sheets, quoted
from kesheng.tables.table import fold
from kesheng.tables.workbook import open_tabs

MAX_ROWS = 50_000
# Of several headings for one field, the first listed wins.
HEADINGS = {
    Use.COURSE: "课程名称 课程名 课程 科目 course coursename",
    Use.TEACHER: "教师姓名 任课教师 授课教师 主讲教师 上课教师 任课老师 教师 姓名 teacher",
    Use.STAFF_NUMBER: "教师工号 工号 教工号 职工号 教师编号 教师号 账号 username teacherid staffid",
    Use.DEPARTMENT: "开课单位 开课学院 开课院系 院系 学院 部门 department",
    Use.TERM: "学年学期 开课学期 学期 term semester",
    Use.YEAR: "学年 year",
    Use.CLASS: "教学班名称 教学班 教学班号 课序号 上课班级 班级 班号 section class",
    Use.CLASS_SIZE: "选课人数 学生人数 上课人数 人数 classsize size students",
}
USES = (*HEADINGS, Use.LEFT_OUT)
_DEPARTMENT = re.compile(
    r"(?i).{2,}(?:学院|系|部|中心|教研室)|.[学书]院|.*\b(?:school|faculty|college|department)\b.*"
)
_SAMPLE = re.compile("(?i)说明|示例|样例|example|sample|instructions|read ?me")
_LIST_SEPARATOR = re.compile(r"[,，、;；/]")


@dataclass(frozen=True)
class Entry:
    sheet: str  # empty unless several were read
    row_number: int
    course: str
    section: str
    term: str
    department: str
    class_size: int | None
    teacher: str
    username: str

    @property
    def key(self) -> tuple[str, ...]:
        return self.term, self.course, self.section, self.username


class Timetable(NamedTuple):
    entries: list[Entry]
    account: Account


def read_timetable(
    file: BinaryIO,
    path: Path,
    usual_department: str = "",
    *,
    sheet: str | None = None,
    hidden_rows: bool = False,
    uses: Mapping[int, Use] | None = None,
) -> Timetable:
    """`uses` overrules what the headings say, by column number."""
    tables, sheet_names = _tables(file, path, sheet, hidden_rows)
    if sum(len(table.rows) for table in tables.values()) > MAX_ROWS:
        raise TooLarge("{path} has over {limit:,} rows. Split it.", path=path, limit=MAX_ROWS)
    found = {name: _find_columns(table, uses or {}) for name, table in tables.items()}
    columns = {name: each for name, each in found.items() if {Use.COURSE, Use.TEACHER} <= {*each}}
    if not columns:
        raise BadInput("The table needs the headings 课程名称 and 教师姓名.")
    if len(columns) == 1 and (name := "".join(columns)):
        # One sheet's name sets it apart from no other.
        tables, columns = {"": tables[name]}, {"": columns[name]}
    by_sheet = [
        list(_sheet_entries(name, tables[name], each, usual_department))
        for name, each in columns.items()
    ]
    if not _are_parts(by_sheet):
        message = Message.of(
            "{path} has data on several sheets: {listed}. Name one with --sheet.",
            path=path,
            listed=quoted(columns),
        )
        question = "有几个工作表列出了同一门课程。导入哪一个？"
        raise Ambiguous(message, question=question, option="sheet", choices=list(columns))
    entries = [entry for part in by_sheet for entry in part]
    if not entries:
        raise BadInput("{path} is empty.", path=path)
    return Timetable(entries, _account(tables, columns, entries, sheet_names))


def _tables(
    file: BinaryIO, path: Path, sheet: str | None, hidden_rows: bool
) -> tuple[dict[str, Table], list[str]]:
    """Read each visible sheet, and list all. A file's only table goes by no name."""
    if sheet is None and format_in(file) is Format.WORKBOOK:
        with open_tabs(path, file) as tabs:
            shown = [tab for tab in tabs if not (tab.is_hidden or _SAMPLE.search(tab.name))]
            if len(shown) > 1:
                tables = tables_of(path, shown, hidden_rows=hidden_rows)
                return tables, [tab.name for tab in tabs if tab.name in tables or tab not in shown]
    file.seek(0)
    return {"": table_in(file, path, sheet=sheet, hidden_rows=hidden_rows)}, []


def _find_columns(table: Table, uses: Mapping[int, Use]) -> dict[Use, int]:
    if not set(uses.values()) <= set(USES):
        raise BadInput("Choose one of the options.")
    # Templates decorate their headings: *课程名称（必填）.
    indexes = {
        re.sub(r"\(.*\)|[\W_]", "", fold(heading)): index
        for index, heading in enumerate(table.columns)
        if table.column_numbers[index] not in uses
    }
    columns = {}
    for use, headings in HEADINGS.items():
        if found := [indexes[heading] for heading in headings.split() if heading in indexes]:
            columns[use] = found[0]
    for index, number in enumerate(table.column_numbers):
        if uses.get(number) in HEADINGS:
            columns[uses[number]] = index
    return columns


def _are_parts(by_sheet: Sequence[Sequence[Entry]]) -> bool:
    """Two sheets that list one course may be a draft and its revision."""
    parts = [{(entry.department, *entry.key) for entry in entries} for entries in by_sheet]
    return sum(map(len, parts)) == len(set().union(*parts))


def _named_by(sheet: str) -> dict[Use, str]:
    """A sheet's name stands in for a column that the sheet lacks."""
    with suppress(BadInput):
        return {Use.TERM: parse_term(sheet)}
    return {Use.DEPARTMENT: sheet} if _DEPARTMENT.fullmatch(sheet) else {}


def _sheet_entries(
    sheet: str, table: Table, columns: Mapping[Use, int], usual_department: str
) -> Iterator[Entry]:
    named = _named_by(sheet)
    for number, cells in table.rows:
        written = {use: composed(cells[index]) for use, index in columns.items()}
        with at_row(sheet, number):
            yield from _entries(sheet, number, defaultdict(str, named | written), usual_department)


def _entries(
    sheet: str, number: int, fields: dict[Use, str], usual_department: str
) -> Iterator[Entry]:
    """Yield one for each teacher of a shared course, since each gets feedback of their own."""
    teachers = _listed(fields[Use.TEACHER])
    usernames = _listed(fields[Use.STAFF_NUMBER]) or teachers
    if not (fields[Use.COURSE] and teachers):
        raise BadInput("The course or its teacher is missing.")
    if len(usernames) != len(teachers):
        raise BadInput("The numbers of teachers and of staff numbers differ.")
    term = fields[Use.TERM]
    if not re.search(r"\d{4}", term):
        term = f"{fields[Use.YEAR]}-{term}".strip("-")
    for teacher, username in zip(teachers, usernames, strict=True):
        yield Entry(
            sheet=sheet,
            row_number=number,
            course=checked_name(fields[Use.COURSE]),
            section=checked_name(fields[Use.CLASS], required=False),
            term=parse_term(term) if term else "",
            department=checked_name(fields[Use.DEPARTMENT], required=False) or usual_department,
            class_size=_class_size(fields[Use.CLASS_SIZE]),
            teacher=checked_name(teacher),
            username=as_username(username),
        )


def _class_size(cell: str) -> int | None:
    if is_placeholder(cell):
        return None
    size = number_in(re.sub(r",(?=\d{3})|人$", "", fold(cell)))
    if size is None or size < 0 or not size.is_integer():
        raise BadInput("{typed} is not a class size.", typed=cell)
    return checked_class_size(int(size) or None)


def _account(
    tables: Mapping[str, Table],
    columns: Mapping[str, Mapping[Use, int]],
    entries: Sequence[Entry],
    sheet_names: Sequence[str],
) -> Account:
    read: dict[str, ColumnUse] = {}
    sheets: list[str] = []
    own: dict[str, list[Message]] = {}
    for name, found in columns.items():
        table, use_of = tables[name], {index: use for use, index in found.items()}
        sheets += table.sheets
        for index, heading in enumerate(table.columns):
            use = use_of.get(index, Use.LEFT_OUT)
            read.setdefault(heading, ColumnUse(table.column_numbers[index], heading, use))
        own[name] = list(table.notes)
        if _named_by(name).keys() - found.keys():
            own[name].append(Message.of("The sheet's name was taken for its department or term."))
    notes = on_sheets(own)
    if others := [name for name in sheet_names if name not in sheets]:
        notes.append(Message.of("Sheets left out: {sheets}.", sheets=quoted(others)))
    rows = Message.of(
        "{courses:,} courses from {rows:,} rows",
        courses=len({entry.key for entry in entries}),
        rows=sum(len(tables[name].rows) for name in columns),
    )
    return Account(tuple(sheets), rows, tuple(read.values()), tuple(notes))


def composed(text: str) -> str:
    """A Mac may write é as two characters, which would make another name of it."""
    return unicodedata.normalize("NFC", text)


def _listed(cell: str) -> list[str]:
    return [item.strip() for item in _LIST_SEPARATOR.split(cell) if item.strip()]


@contextmanager
def at_row(sheet: str, number: int) -> Iterator[None]:
    try:
        yield
    except KeshengError as error:
        if sheet:
            raise BadInput(
                "Sheet {sheet!r}, row {number}: {error}", sheet=sheet, number=number, error=error
            ) from None
        raise BadInput("Row {number}: {error}", number=number, error=error) from None
