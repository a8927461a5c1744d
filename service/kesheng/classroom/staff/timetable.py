"""Courses and their teachers, from the registrar's table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kesheng.classroom.campus import Campus
from kesheng.classroom.limits import checked_class_size, checked_name
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import OFFICE, Staff
from kesheng.classroom.staff.users import as_username, draft_user
from kesheng.classroom.terms import parse_term, term_at
from kesheng.errors import BadInput, KeshengError, TooLarge
from kesheng.store import staff_queries
from kesheng.store.schema import CourseRow, Role, UserRow, utc_now
from kesheng.tables import Table, read_table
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


class Imported(NamedTuple):
    new_courses: int
    known_courses: int
    new_teachers: int


def import_timetable(campus: Campus, staff: Staff, path: Path) -> Imported:
    """All of it or nothing. Importing again updates courses, and never doubles or deletes them."""
    staff.require(*OFFICE)
    entries = read_timetable(path, staff.only_department or "")
    with campus.database.writing() as session:
        users = {user.username: user for user in staff_queries.all_users(session)}
        courses = {
            (course.term, course.name, course.section, course.teacher_id): course
            for course in staff_queries.courses_where(session)
        }
        users_before, courses_before, touched = len(users), len(courses), set()
        for entry in entries:
            with _at_row(entry.row_number):
                if entry.username not in users:
                    users[entry.username] = draft_user(  # stored with their first course
                        entry.username, entry.teacher, Role.TEACHER, entry.department
                    )
                key = entry.term, entry.course, entry.section, users[entry.username].id
                if key not in courses:
                    courses[key] = _new_course(entry, users[entry.username])
                    session.add(courses[key])
                _update(staff, courses[key], users[entry.username], entry)
                touched.add(key)
        audit.record(session, staff, audit.Action.IMPORT_COURSES, path.name)
    new_courses = len(courses) - courses_before
    return Imported(new_courses, len(touched) - new_courses, len(users) - users_before)


def read_timetable(path: Path, usual_department: str = "") -> list[Entry]:
    table = read_table(path)
    if len(table.rows) > MAX_ROWS:
        raise TooLarge(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    columns = _find_columns(table)
    entries: list[Entry] = []
    for number, cells in table.rows:
        fields = defaultdict(str, {field: cells[index] for field, index in columns.items()})
        with _at_row(number):
            entries.extend(_entries(number, fields, usual_department))
    if not entries:
        raise BadInput(f"{path} is empty.")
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
    """One for each teacher of a shared course, since each gets feedback of their own."""
    teachers = _listed(fields["teacher"])
    usernames = _listed(fields["username"]) or teachers
    if not (fields["course"] and teachers):
        raise BadInput("The course or its teacher is missing.")
    if len(usernames) != len(teachers):
        raise BadInput("The numbers of teachers and of staff numbers differ.")
    size = re.fullmatch(r"(\d{1,9})(?:\.0*)?人?|[-—/]*", fold(fields["size"]).replace(",", ""))
    if size is None:
        raise BadInput(f"{fields['size']} is not a class size.")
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


def _new_course(entry: Entry, teacher: UserRow) -> CourseRow:
    return CourseRow(
        name=entry.course,
        section=entry.section,
        term=entry.term,
        department=entry.department,
        teacher=teacher,
    )


def _update(staff: Staff, course: CourseRow, teacher: UserRow, entry: Entry) -> None:
    # Two people under one account would read each other's feedback.
    if entry.username == as_username(entry.teacher) and teacher.department != entry.department:
        raise BadInput(f"{entry.teacher} may be two people. Add the column 工号.")
    if fold(teacher.name) not in (fold(entry.teacher), teacher.username):
        raise BadInput(f"The staff number {entry.username} belongs to {teacher.name}.")
    departments = course.department or entry.department, entry.department
    if not all(map(staff.oversees, departments)):
        raise BadInput("This course belongs to a department that you do not oversee.")
    course.department = entry.department or course.department
    if entry.class_size:
        course.class_size, course.size_is_official = entry.class_size, True


@contextmanager
def _at_row(number: int) -> Iterator[None]:
    try:
        yield
    except KeshengError as error:
        raise BadInput(f"Row {number}: {error}") from None
