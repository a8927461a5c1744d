"""The page that follows a task, such as an import, and leads on once it is done."""

import re

from flask import Blueprint, flash, render_template, request, session, url_for
from werkzeug import Response

from kesheng.accounts import invitations, tasks
from kesheng.courses import roster_import, timetable_history, timetable_import
from kesheng.feedback import imports
from kesheng.opinion.school.active import WHEN_A_MODEL_STARTS
from kesheng.school_model import training
from kesheng.store.schema import Status, TaskRow
from kesheng.tables.account import Use
from kesheng.web.context import database, staff
from kesheng.web.downloads import download
from kesheng.web.language import _, translated
from kesheng.web.pages import imports as import_pages
from kesheng.web.pages import rosters, timetables
from kesheng.web.pages.replies import choice, fragment, go_to

INVITATIONS_KEY = "invitations_key"  # in the session's cookie

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks")


@blueprint.get("/<task_id>")
def show(task_id: str) -> Response | str:
    task = tasks.follow(database(), staff(), task_id)
    match task.kind, task.outcome:
        case imports.IMPORT.name, dict() if task.status is Status.DONE:
            return import_pages.after(task)
        case timetable_import.IMPORT.name, {"awaits_consent": True}:
            return timetables.preview_page(task)
        case _kind, {"import_id": str(import_id)}:
            return go_to("timetables.show", import_id=import_id)
        case timetable_import.IMPORT.name, {"import_id": None}:
            flash(_("Nothing was changed."))
            return go_to("timetables.history")
        case roster_import.IMPORT.name, {"misses": _misses}:
            return rosters.outcome_page(task)
        case training.TRAIN.name, {"still_misread": count}:
            flash(_("Trained. Past scores stay as they were. Still misread: %d") % count)
            flash(translated(WHEN_A_MODEL_STARTS))
            return go_to("office.cases")
    title, way_back = _title_and_way_back(task)
    return render_template("task.html", task=task, title=title, way_back=way_back)


@blueprint.post("/<task_id>/answer")
def answer(task_id: str) -> Response:
    chosen = request.form.getlist("answer")
    return go_to("tasks.show", task_id=tasks.answer(database(), staff(), task_id, chosen))


@blueprint.post("/<task_id>/columns")
def read_again(task_id: str) -> Response:
    fields = filter(None, (re.fullmatch(r"use-(\d{1,9})", name) for name in request.form))
    uses = {int(field[1]): choice(Use, field[0]) for field in fields}
    sheet, hidden_rows = request.form.get("sheet") or None, "hidden_rows" in request.form
    new_id = tasks.read_again(database(), staff(), task_id, uses, sheet, hidden_rows=hidden_rows)
    return go_to("tasks.show", task_id=new_id)


@blueprint.get("/<task_id>/live")
def progress_update(task_id: str) -> Response:
    task = tasks.follow(database(), staff(), task_id)
    return fragment(render_template("parts/task_live.html", task=task))


@blueprint.get("/<task_id>/invitations.xlsx")
def download_invitations(task_id: str) -> Response:
    workbook = invitations.workbook(database(), staff(), task_id, session.get(INVITATIONS_KEY, b""))
    return download(workbook, f"{_('One-time link')}.xlsx")


def _title_and_way_back(task: TaskRow) -> tuple[str, str]:
    match task.kind:
        case imports.IMPORT.name:
            return _("Importing comments"), import_pages.way_back(task)
        case timetable_import.IMPORT.name:
            return _("Importing courses"), url_for("pages.timetables.history")
        case timetable_history.UNDO.name:
            return _("Undoing an import"), url_for("pages.timetables.history")
        case roster_import.IMPORT.name:
            return _("Importing rosters"), rosters.way_back(task)
        case training.TRAIN.name:
            return _("Training the model"), url_for("pages.office.cases")
    return _("Making one-time links"), url_for("pages.admin.list_users")
