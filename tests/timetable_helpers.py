"""Importing a timetable as the office does: a preview, and then consent."""

from kesheng.accounts import tasks
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import timetable_history, timetable_import
from kesheng.courses.timetable_changes import THE_REST
from tests.service_helpers import Worker


def outcome_of(database, staff, task_id):
    with Worker(database, kinds=(timetable_import.IMPORT, timetable_history.UNDO)) as worker:
        worker.run_next()
    task = tasks.follow(database, staff, task_id)
    assert task.outcome, task.failure
    return task.outcome


def previewed(database, content, staff=COMMAND_LINE, **options):
    """Return the task's id and its plan."""
    file = content if isinstance(content, bytes) else content.encode()
    task_id = timetable_import.start(database, staff, "课表.csv", file, **options)
    outcome_of(database, staff, task_id)
    return task_id, timetable_import.preview(database, staff, task_id)


def confirmed(database, task_id, staff=COMMAND_LINE, drops=()):
    digests = tasks.follow(database, staff, task_id).outcome["digests"]
    timetable_import.confirm(
        database, staff, task_id, [digests[each] for each in (THE_REST, *drops)]
    )
    return outcome_of(database, staff, task_id)


def imported(database, content, staff=COMMAND_LINE, drops=(), **options):
    """Return the import's id, or None if it changed nothing."""
    task_id, _ = previewed(database, content, staff, **options)
    return confirmed(database, task_id, staff, drops)["import_id"]


def undone(database, import_id, staff=COMMAND_LINE):
    """Return why each record that stayed did so."""
    outcome_of(database, staff, timetable_history.start_undoing(database, staff, import_id))
    _, plan = timetable_history.read_import(database, staff, import_id)
    names = {each.record.id: each.record.name for each in (*plan.courses, *plan.teachers)}
    return {names[key]: str(cause) for key, cause in plan.left.items()}
