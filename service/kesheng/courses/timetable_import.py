"""Brings a timetable's courses and teachers in. It updates courses, and never doubles them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, tasks, users
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.courses.catalogue import lock_new_courses
from kesheng.courses.terms import read_current_term
from kesheng.courses.timetable import Entry, at_row, composed, read_timetable
from kesheng.errors import BadInput
from kesheng.store.bulk import packed_insert
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, Role, UserRow, random_id
from kesheng.tables.account import Account, Use
from kesheng.tables.table import fold

IMPORT = jobs.Kind("import_timetable")

_KEY = ("term", "name", "section", "teacher_id")
_UPDATED = ("department", "class_size", "size_is_official")
_USER_COLUMNS = ("id", "username", "name", "role", "department")

Course = dict[str, Any]  # by column


def start(database: Database, staff: Staff, file_name: str, file: bytes, **options: object) -> str:
    """Return the task's id. `options` are `read_timetable`'s `sheet`, `hidden_rows` and `uses`.

    Its outcome has `new_courses`, `known_courses`, `new_teachers` and `account`.
    """
    staff.require(*OFFICE)
    return tasks.start(database, staff, IMPORT, file, file_name=file_name, **options)


def import_timetable(task: tasks.Task) -> None:
    database, staff = task.database, task.staff
    entries, account = read_timetable(
        *task.file,
        staff.department if len(staff.departments) == 1 else "",
        sheet=task.options.get("sheet"),
        hidden_rows=bool(task.options.get("hidden_rows")),
        uses={int(number): Use(use) for number, use in task.options.get("uses", {}).items()},
    )
    task.report(0.5)
    now = read_current_term(database)
    entries = [entry if entry.term else replace(entry, term=now) for entry in entries]
    terms = sorted({entry.term for entry in entries})
    with database.reading() as session:
        accounts = {user.username: user for user in session.scalars(select(UserRow))}
        known = _courses_of(session, terms)
        ids_seen = _ids(session, terms)
    teachers, courses = _plan(staff, entries, accounts, known)
    accounts |= {teacher.username: teacher for teacher in teachers}
    new_users = [{name: getattr(user, name) for name in _USER_COLUMNS} for user in teachers]
    changed = {key: course for key, course in courses.items() if course != known.get(key)}
    # A size that the file does not give may have been entered meanwhile, and must stay.
    sized = {_key(entry, accounts[entry.username]) for entry in entries if entry.class_size}
    pack = partial(packed_insert, database.dialect)
    statements = (
        pack(UserRow, new_users),
        pack(CourseRow, [changed[key] for key in changed.keys() & sized], _UPDATED),
        pack(CourseRow, [changed[key] for key in changed.keys() - sized], ["department"]),
    )
    task.report(0.9)
    with task.finishing(
        is_changeable=True,
        new_courses=len(courses.keys() - known.keys()),
        known_courses=len(courses.keys() & known.keys()),
        new_teachers=len(teachers),
        account=TypeAdapter(Account).dump_python(account, mode="json"),
    ) as session:
        users.lock_accounts(session)
        for term in terms:
            lock_new_courses(session, term)
        if _ids(session, terms) != ids_seen:
            raise tasks.Outdated
        for statement in statements:
            session.execute(statement)
        audit.record(session, staff, audit.Action.IMPORT_COURSES, task.options["file_name"])


def _courses_of(session: Session, terms: Collection[str]) -> dict[tuple[str, ...], Course]:
    columns = (getattr(CourseRow, name) for name in ("id", *_KEY, *_UPDATED))
    rows = session.execute(select(*columns).where(CourseRow.term.in_(terms))).mappings()
    return {tuple(composed(row[name] or "") for name in _KEY): dict(row) for row in rows}


def _ids(session: Session, terms: Collection[str]) -> set[str]:
    courses = select(CourseRow.id).where(CourseRow.term.in_(terms))
    return set(session.connection().scalars(courses.union_all(select(UserRow.id))))


def _plan(
    staff: Staff,
    entries: Sequence[Entry],
    accounts: dict[str, UserRow],
    known: dict[tuple[str, ...], Course],
) -> tuple[list[UserRow], dict[tuple[str, ...], Course]]:
    """Return the teachers who need an account, and every listed course as it is to be."""
    teachers: dict[str, UserRow] = {}
    courses: dict[tuple[str, ...], Course] = {}
    for entry in entries:
        with at_row(entry.sheet, entry.row_number):
            if (teacher := accounts.get(entry.username) or teachers.get(entry.username)) is None:
                teacher = teachers[entry.username] = users.draft_user(
                    entry.username, entry.teacher, Role.TEACHER, entry.department
                )
            _check_teacher(teacher, entry)
            key = _key(entry, teacher)
            course = courses.get(key) or known.get(key) or _new_course(key)
            courses[key] = _updated(staff, course, entry)
    return list(teachers.values()), courses


def _key(entry: Entry, teacher: UserRow) -> tuple[str, ...]:
    return entry.term, entry.course, entry.section, teacher.id


def _new_course(key: tuple[str, ...]) -> Course:
    unset = {"department": "", "class_size": None, "size_is_official": False}
    return {"id": random_id(), **dict(zip(_KEY, key, strict=True)), **unset}


def _check_teacher(teacher: UserRow, entry: Entry) -> None:
    """Two people under one account would read each other's feedback."""
    has_no_number = entry.username == users.as_username(entry.teacher)
    if has_no_number and teacher.department != entry.department:
        raise BadInput("{name} may be two people. Add the column 工号.", name=entry.teacher)
    if fold(teacher.name) not in (fold(entry.teacher), teacher.username):
        raise BadInput(
            "The staff number {number} belongs to {name}.", number=entry.username, name=teacher.name
        )


def _updated(staff: Staff, course: Course, entry: Entry) -> Course:
    departments = course["department"] or entry.department, entry.department
    if not all(map(staff.oversees, departments)):
        raise BadInput("This course belongs to a department that you do not oversee.")
    size = {"class_size": entry.class_size, "size_is_official": True} if entry.class_size else {}
    return course | {"department": entry.department or course["department"]} | size
