"""The timetables that were imported, and undoing one without losing what has happened since."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.courses.timetable_changes import (
    Course,
    CourseChange,
    Plan,
    Teacher,
    TeacherChange,
    packed,
    unpacked,
)
from kesheng.courses.timetable_matching import key_of
from kesheng.courses.timetable_plan import why_not
from kesheng.courses.timetable_records import Records, read_records, writer
from kesheng.courses.timetable_rosters import copies_among
from kesheng.errors import Message, NotFound
from kesheng.store.database import Database
from kesheng.store.references import COURSE_IS_ON_RECORD
from kesheng.store.schema import AuditRow, CourseRow, utc_now
from kesheng.store.timetable_schema import TimetableImportRow

UNDO = jobs.Kind("undo_timetable")
KEPT_FOR = timedelta(days=90)

Record = TypeVar("Record", Course, Teacher)

_EDITED = Message.of("It has been changed since.")


def row_for(import_id: str, staff: Staff, file_name: str, plan: Plan) -> TimetableImportRow:
    departments = {each.record.department for each in plan.courses}
    departments |= {each.record.department for each in plan.teachers if each.before != each.after}
    return TimetableImportRow(
        id=import_id,
        file_name=file_name,
        importer=staff.name,
        departments=sorted(departments),
        counts=plan.counts(),
        plan=packed(plan),
    )


def keep(session: Session, row: TimetableImportRow) -> None:
    is_old = TimetableImportRow.imported_at < utc_now() - KEPT_FOR
    session.execute(delete(TimetableImportRow).where(is_old))
    session.add(row)


def list_imports(database: Database, staff: Staff) -> list[TimetableImportRow]:
    staff.require(*OFFICE)
    newest_first = select(TimetableImportRow).order_by(TimetableImportRow.imported_at.desc())
    with database.reading() as session:
        return [row for row in session.scalars(newest_first) if _is_open_to(staff, row)]


def read_import(
    database: Database, staff: Staff, import_id: str
) -> tuple[TimetableImportRow, Plan]:
    with database.reading() as session:
        row = _import_for(session, staff, import_id)
        return row, unpacked(row.plan)


def start_undoing(database: Database, staff: Staff, import_id: str) -> str:
    """Return the task's id."""
    with database.reading() as session:
        file_name = _import_for(session, staff, import_id).file_name
    return tasks.start(database, staff, UNDO, import_id=import_id, file_name=file_name)


def undo(task: tasks.Task) -> None:
    staff, import_id = task.staff, task.options["import_id"]
    with task.database.reading() as session:
        row = _import_for(session, staff, import_id)
        plan = unpacked(row.plan)
        records = read_records(session, {change.record.term for change in plan.courses})
        later_ids = _listed_since(session, row)
        signed_in_ids = _signed_in_since(session, row)
        deleted = select(CourseRow.teacher_id).filter_by(is_deleted=True).where(COURSE_IS_ON_RECORD)
        named_ids = set(session.scalars(deleted.union(select(CourseRow.colleague_id))))
        copy_ids = copies_among(session, {it.record.id for it in plan.courses if not it.before})
    filled_ids = records.with_work | (records.with_content - copy_ids)
    courses = list(_courses_back(staff, records, plan, later_ids, filled_ids))
    busy_ids = named_ids | _teaching_after(records, courses)
    teachers = list(_teachers_back(staff, records, plan, busy_ids, signed_in_ids))
    write, data = writer(task.database.dialect, staff, records, courses, teachers), packed(plan)
    with task.finishing(import_id=import_id) as session:
        row = session.get_one(TimetableImportRow, import_id, with_for_update=True)
        if row.undone_at is None:
            write(session)
            row.undone_at, row.plan = utc_now(), data
            audit.record(session, staff, audit.Action.UNDO_IMPORT, row.file_name)


def _is_open_to(staff: Staff, row: TimetableImportRow) -> bool:
    return row.imported_at >= utc_now() - KEPT_FOR and all(map(staff.oversees, row.departments))


def _import_for(session: Session, staff: Staff, import_id: str) -> TimetableImportRow:
    staff.require(*OFFICE)
    row = session.get(TimetableImportRow, import_id)
    if row is None or not _is_open_to(staff, row):
        raise NotFound("No import of your departments has this id.")
    return row


def _listed_since(session: Session, row: TimetableImportRow) -> set[str]:
    later = select(TimetableImportRow.plan).where(
        TimetableImportRow.imported_at > row.imported_at, TimetableImportRow.undone_at.is_(None)
    )
    ids: set[str] = set()
    for plan in map(unpacked, session.scalars(later)):
        ids.update(plan.unchanged_ids, (change.record.id for change in plan.courses))
    return ids


def _signed_in_since(session: Session, row: TimetableImportRow) -> set[str]:
    actors = select(AuditRow.user_id).where(AuditRow.at >= row.imported_at).distinct()
    return set(filter(None, session.scalars(actors)))


def _courses_back(
    staff: Staff,
    records: Records,
    plan: Plan,
    later_ids: Collection[str],
    filled_ids: Collection[str],
) -> Iterator[CourseChange]:
    """Yield what undoes each change, and note in `plan.left` why some must stay."""
    keys = set(map(key_of, records.courses.values()))
    returning = {
        each.record.id
        for each in plan.teachers
        if not each.after and _is_free(records, each.record)
    }
    teacher_ids = {None, *records.teachers, *returning}
    for change in plan.courses:
        course_id = change.record.id
        now = records.courses.get(course_id)
        if now is None and change.before is None:
            continue
        back = _reverted(change.before, change.after, now)
        goes = back is None and course_id in filled_ids
        changes_hands = now and back and back.teacher_id != now.teacher_id
        cause = None
        if course_id in later_ids:
            cause = Message.of("A later import lists it too.")
        elif goes or (changes_hands and course_id in records.with_work):
            cause = Message.of("It has lessons, or something else, in it.")
        elif back == now or (back and back.teacher_id not in teacher_ids):
            cause = _EDITED
        elif now is None and back and key_of(back) in keys:
            cause = Message.of("It has been added again since.")
        elif now:
            cause = why_not(staff, records, now, back or now)
        if cause:
            plan.left[course_id] = cause
        else:
            yield CourseChange(change.group, now, back)


def _teachers_back(
    staff: Staff,
    records: Records,
    plan: Plan,
    busy_ids: Collection[str | None],
    signed_in_ids: Collection[str],
) -> Iterator[TeacherChange]:
    for change in plan.teachers:
        user_id = change.record.id
        now = records.teachers.get(user_id)
        if change.before == change.after or (now is None and change.before is None):
            continue
        back, cause = _reverted(change.before, change.after, now), None
        if user_id in signed_in_ids or (back is None and user_id in records.in_use):
            cause = Message.of("This account is in use.")
        elif back == now or (back and not _is_free(records, back)):
            cause = _EDITED
        elif back is None and user_id in busy_ids:
            cause = Message.of("This teacher still has a course.")
        elif now:
            cause = records.why_fixed(staff, now)
        if cause:
            plan.left[user_id] = cause
        else:
            yield TeacherChange(now, back)


def _reverted(before: Record | None, after: Record | None, now: Record | None) -> Record | None:
    """Take the import's change off a record. If that has been overwritten, it stays as it is."""
    if before is None or after is None or now is None:
        return before if now == after else now
    was, became, values = before._asdict(), after._asdict(), now._asdict()
    changed = [name for name in was if was[name] != became[name]]
    if any(values[name] != became[name] for name in changed):
        return now
    return now._replace(**{name: was[name] for name in changed})


def _is_free(records: Records, teacher: Teacher) -> bool:
    return records.ids_by_username.get(teacher.username, teacher.id) == teacher.id


def _teaching_after(records: Records, changes: Collection[CourseChange]) -> set[str | None]:
    after = records.courses | {each.record.id: each.after for each in changes}
    elsewhere = {teacher for teacher, term, _ in records.teaching if term not in records.terms}
    return {course.teacher_id for course in after.values() if course} | elsewhere
