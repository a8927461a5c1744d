"""The pages on which the office uploads a timetable, agrees to its changes and undoes them."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.accounts import tasks
from kesheng.courses import timetable, timetable_history, timetable_import
from kesheng.courses.timetable_changes import THE_REST, Plan
from kesheng.courses.timetable_listing import Listing, listing_of
from kesheng.store.schema import TaskRow
from kesheng.web.context import database, staff
from kesheng.web.pages.replies import go_to, uploaded_file

blueprint = Blueprint("timetables", __name__)


@blueprint.post("/office/courses")
def upload() -> Response:
    name, file = uploaded_file()
    task_id = timetable_import.start(database(), staff(), name, file.read())
    return go_to("tasks.show", task_id=task_id)


def preview_page(task: TaskRow) -> str:
    plan = timetable_import.preview(database(), staff(), task.id)
    return render_template(
        "timetables/preview.html",
        task=task,
        plan=plan,
        listing=_listing(plan),
        account=tasks.account_of(task),
        uses=timetable.USES,
        the_rest=THE_REST,
    )


@blueprint.post("/tasks/<task_id>/timetable")
def confirm(task_id: str) -> Response:
    timetable_import.confirm(database(), staff(), task_id, request.form.getlist("agreed"))
    return go_to("tasks.show", task_id=task_id)


@blueprint.get("/office/timetables")
def history() -> str:
    imports = timetable_history.list_imports(database(), staff())
    kept_days = timetable_history.KEPT_FOR.days
    return render_template("timetables/history.html", imports=imports, kept_days=kept_days)


@blueprint.get("/office/timetables/<import_id>")
def show(import_id: str) -> str:
    row, plan = timetable_history.read_import(database(), staff(), import_id)
    return render_template("timetables/import.html", row=row, plan=plan, listing=_listing(plan))


@blueprint.post("/office/timetables/<import_id>/undo")
def undo(import_id: str) -> Response:
    task_id = timetable_history.start_undoing(database(), staff(), import_id)
    return go_to("tasks.show", task_id=task_id)


def _listing(plan: Plan) -> Listing:
    asked = request.args
    return listing_of(plan, asked.get("part", ""), asked.get("q", ""), asked.get("page", 1, int))
