"""Brings a timetable's courses and teachers in, once the importer has agreed to its preview."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import delete, select

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.courses import timetable_history
from kesheng.courses.terms import read_current_term
from kesheng.courses.timetable import read_timetable
from kesheng.courses.timetable_changes import DROPS, THE_REST, Plan, packed, unpacked
from kesheng.courses.timetable_plan import make_plan
from kesheng.courses.timetable_records import Records, read_records, writer
from kesheng.errors import NotFound
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow
from kesheng.store.timetable_schema import TimetablePreviewRow
from kesheng.tables.account import Account, Use

IMPORT = jobs.Kind("import_timetable")


def start(database: Database, staff: Staff, file_name: str, file: bytes, **options: object) -> str:
    """Return the task's id. `options` are `read_timetable`'s `sheet`, `hidden_rows` and `uses`.

    It ends in a preview, whose outcome has `digests`.
    """
    staff.require(*OFFICE)
    return tasks.start(database, staff, IMPORT, file, file_name=file_name, **options)


def preview(database: Database, staff: Staff, task_id: str) -> Plan:
    staff.require(*OFFICE)
    tasks.follow(database, staff, task_id)
    with database.reading() as session:
        row = session.get(TimetablePreviewRow, task_id)
    if row is None:
        raise NotFound("The file is no longer kept. Import it again.")
    return unpacked(row.plan)


def confirm(database: Database, staff: Staff, task_id: str, digests: Sequence[str]) -> None:
    """Agree to `THE_REST`, and to each group that is to be dropped, by their digests.

    The task's outcome then has `import_id` or, if a digest is out of date, a new preview.
    """
    staff.require(*OFFICE)
    if tasks.follow(database, staff, task_id).kind == IMPORT.name:
        tasks.confirm(database, staff, task_id, digests)


def import_timetable(task: tasks.Task) -> None:
    entries, mistakes, account = read_timetable(
        *task.file,
        read_current_term(task.database),
        sheet=task.options.get("sheet"),
        hidden_rows=bool(task.options.get("hidden_rows")),
        uses={int(number): Use(use) for number, use in task.options.get("uses", {}).items()},
    )
    task.report(0.5)
    records = _records(task.database, {entry.term for entry in entries})
    plan = make_plan(task.staff, task.id, records, entries, mistakes)
    digests, agreed = plan.digests(), set(task.options.get("agreed", ()))
    task.report(0.9)
    if digests[THE_REST] in agreed and agreed <= set(digests.values()):
        _apply(task, records, plan.choosing([each for each in DROPS if digests[each] in agreed]))
        return
    row = TimetablePreviewRow(task_id=task.id, plan=packed(plan))
    with task.finishing(
        is_changeable=True,
        awaits_consent=True,
        was_stale=bool(agreed),
        digests=digests,
        account=TypeAdapter(Account).dump_python(account, mode="json"),
    ) as session:
        session.merge(row)


def _records(database: Database, terms: set[str]) -> Records:
    """An account such as 待定 can go only with all of its courses, so their terms are read too."""
    with database.reading() as session:
        records = read_records(session, terms)
        theirs = CourseRow.teacher_id.in_(records.placeholder_ids())
        more = set(session.scalars(select(CourseRow.term).where(theirs))) - terms
        return read_records(session, terms | more) if more else records


def _apply(task: tasks.Task, records: Records, plan: Plan) -> None:
    staff, file_name = task.staff, task.options["file_name"]
    write = writer(task.database.dialect, staff, records, plan.courses, plan.teachers)
    kept = timetable_history.row_for(task.id, staff, file_name, plan)
    with task.finishing(import_id=task.id if plan.changes_anything else None) as session:
        session.execute(delete(TimetablePreviewRow).filter_by(task_id=task.id))
        if plan.changes_anything:
            write(session)
            timetable_history.keep(session, kept)
            audit.record(session, staff, audit.Action.IMPORT_COURSES, file_name)
