"""Reads courses and their teachers from the registrar's table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from kesheng.accounts.names import MAX_NAME_CHARACTERS, checked_name, visible
from kesheng.courses import timetable_times
from kesheng.courses.meetings import Meeting
from kesheng.courses.terms import parse_term
from kesheng.courses.timetable_cells import class_size_in, code_in, composed, rooms_in, teachers_in
from kesheng.courses.timetable_changes import Mistake
from kesheng.errors import Ambiguous, BadInput, Message, TooLarge
from kesheng.tables import Format, Table, format_in, table_in
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.cells import is_placeholder
from kesheng.tables.choosing import tables_of
from kesheng.tables.notes import on_sheets, quoted
from kesheng.tables.table import fold
from kesheng.tables.workbook import open_tabs

MAX_ROWS = 50_000
# Of several headings for one field, the first listed wins.
HEADINGS = {
    Use.COURSE: "课程名称 课程名 课程 科目 course coursename",
    Use.COURSE_CODE: "课程代码 课程编号 课程编码 课程号 课号 coursecode courseid code",
    Use.COURSE_KIND: "课程性质 课程属性 课程类别 课程类型 coursetype",
    Use.TEACHER: "教师姓名 任课教师 授课教师 主讲教师 上课教师 任课老师 教师 姓名 teacher",
    Use.STAFF_NUMBER: "教师工号 工号 教工号 职工号 教师编号 教师号 账号 username teacherid staffid",
    Use.DEPARTMENT: "开课单位 开课学院 开课院系 院系 学院 部门 department",
    Use.TERM: "学年学期 开课学期 学期 term semester",
    Use.YEAR: "学年 year",
    Use.CLASS: "教学班名称 教学班 教学班号 课序号 上课班级 班级 班号 section class",
    Use.CLASS_SIZE: "选课人数 学生人数 上课人数 人数 classsize size students",
    Use.ROOM: "上课地点 上课教室 教学地点 授课地点 教室名称 教室 地点 room classroom location",
    **timetable_times.HEADINGS,
}
USES = (*HEADINGS, Use.LEFT_OUT)
_DEPARTMENT = re.compile(
    r"(?i).{2,}(?:学院|系|部|中心|教研室)|.[学书]院|.*\b(?:school|faculty|college|department)\b.*"
)
_SAMPLE = re.compile("(?i)说明|示例|样例|example|sample|instructions|read ?me")
_TOTAL = re.compile("[合总小共]计.{0,6}|(?:sub|grand)?totals?:?")

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry is one teacher's part in a class. With no name and no number it is nobody's yet."""

    sheet: str  # empty unless several were read
    row_number: int
    course: str
    code: str
    kind: str
    section: str
    term: str
    department: str
    class_size: int | None
    teacher: str
    staff_number: str
    room: str = ""
    meetings: tuple[Meeting, ...] = ()
    unread_times: Message | None = field(default=None, compare=False)  # why it has no meetings

    @property
    def key(self) -> tuple[str, ...]:
        return self.term, self.course, self.code, self.section, self.staff_number or self.teacher

    def mistake(self, cause: Message) -> Mistake:
        about = self.course, self.code, self.teacher, self.department
        return Mistake(self.sheet, self.row_number, *about, cause)


class Timetable(NamedTuple):
    entries: list[Entry]
    mistakes: list[Mistake]
    account: Account


def read_timetable(
    file: BinaryIO,
    path: Path,
    usual_term: str = "",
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
    mistakes: list[Mistake] = []
    by_sheet = [
        list(_sheet_entries(name, tables[name], each, usual_term, mistakes))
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
    if not (entries or mistakes):
        raise BadInput("{path} is empty.", path=path)
    return Timetable(entries, mistakes, _account(tables, columns, entries, sheet_names))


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
    sheet: str, table: Table, columns: Mapping[Use, int], usual_term: str, mistakes: list[Mistake]
) -> Iterator[Entry]:
    named = _named_by(sheet)
    for number, cells in table.rows:
        written = {use: composed(cells[index]) for use, index in columns.items()}
        yield from _entries(sheet, number, defaultdict(str, named | written), usual_term, mistakes)


def _entries(
    sheet: str, number: int, fields: dict[Use, str], usual_term: str, mistakes: list[Mistake]
) -> Iterator[Entry]:
    """Yield one for each teacher of a shared course, or else note every mistake in the row."""
    causes: list[Message] = []

    def read(reader: Callable[[str], Value], cell: str, otherwise: Value) -> Value:
        try:
            return reader(cell)
        except BadInput as error:
            causes.append(error.message)
            return otherwise

    term = fields[Use.TERM]
    if not re.search(r"\d{4}", term):
        term = f"{fields[Use.YEAR]}-{term}".strip("-")
    course, kind, department = (
        read(_words_in, fields[use], "") for use in (Use.COURSE, Use.COURSE_KIND, Use.DEPARTMENT)
    )
    if not (course or causes):
        causes.append(Message.of("The course's name is missing."))
    code, section = (read(code_in, fields[use], "") for use in (Use.COURSE_CODE, Use.CLASS))
    term = read(parse_term, term, "") if term else usual_term
    size = read(class_size_in, fields[Use.CLASS_SIZE], None)
    teachers: list[tuple[str, str]] = read(
        partial(teachers_in, fields[Use.TEACHER]), fields[Use.STAFF_NUMBER], []
    )
    if _TOTAL.fullmatch(fold(course)) and not fields[Use.TEACHER]:
        causes.append(Message.of("This row is a total, and not a course."))
    if causes:
        about = course, code, visible(fields[Use.TEACHER])[:MAX_NAME_CHARACTERS], department
        mistakes += (Mistake(sheet, number, *about, cause) for cause in causes)
        return
    facts = course, code, kind, section, term, department, size
    teachers = teachers or [("", "")]
    # No row is skipped for its times, since a course is of use without them.
    try:
        times, unread = timetable_times.meetings_by_teacher(fields, dict(teachers)), None
    except BadInput as error:
        times, unread = {}, error.message
    for name, staff_number in teachers:
        meetings = times.get(name, ())
        room = rooms_in(fields[Use.ROOM]) or rooms_in(*(each.room for each in meetings))
        yield Entry(sheet, number, *facts, name, staff_number, room, meetings, unread)


def _words_in(cell: str) -> str:
    return "" if is_placeholder(cell) else checked_name(cell, required=False)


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
