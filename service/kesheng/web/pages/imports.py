"""Importing written comments: into one course, or from the school's file into many."""

from flask import Blueprint, flash, render_template, request, url_for
from werkzeug import Response

from kesheng.accounts import tasks
from kesheng.classroom.comment_groups import USES
from kesheng.courses.matching import Answers
from kesheng.feedback import import_plan, imports, rulings
from kesheng.store.schema import Status, TaskRow
from kesheng.web.context import database, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import go_to, uploaded_file

blueprint = Blueprint("imports", __name__)


@blueprint.get("/office/comments")
def of_office() -> str:
    return render_template("imports/office.html", made=imports.school_imports(database(), staff()))


@blueprint.post("/office/comments")
@blueprint.post("/courses/<course_id>/comments")
def upload(course_id: str | None = None) -> Response:
    title, column = request.form.get("title", ""), request.form.get("column", "").strip() or None
    name, file = uploaded_file()
    task_id = imports.start(database(), staff(), course_id, name, file.read(), title, column)
    return go_to("tasks.show", task_id=task_id)


@blueprint.post("/tasks/<task_id>/comments")
def confirm(task_id: str) -> Response | str:
    task, answers = tasks.follow(database(), staff(), task_id), Answers.of(request.form)
    if task.status is Status.DONE and "groups" in (task.outcome or {}):
        plan = import_plan.preview(database(), staff(), task, answers)
        if not (plan.parts or "match" in request.form):
            flash(_("No course would get a lesson, so nothing was imported."), "error")
        if "match" in request.form or not plan.parts:
            return _preview(task, plan)
        tasks.confirm(database(), staff(), task_id, plan.answers.as_fields())
    return go_to("tasks.show", task_id=task_id)


@blueprint.post("/office/comments/<import_id>/undo")
def undo(import_id: str) -> Response:
    count = imports.undo_school_import(database(), staff(), import_id)
    flash(_("Undone. Courses that no longer have it: %d") % count)
    return go_to("imports.of_office")


@blueprint.post("/office/comments/<import_id>/approval")
def approve(import_id: str) -> Response:
    count = rulings.approve_import(database(), staff(), import_id)
    flash(_("Approved. Lessons that now count: %d") % count)
    return go_to("cases.waiting")


def after(task: TaskRow) -> Response | str:
    """Lead on from an import's task that is done."""
    match task.outcome:
        case {"lesson_id": lesson_id}:
            return go_to("lessons.dashboard", lesson_id=lesson_id)
        case {"repeats": lesson_id}:
            flash(_("These comments were imported before, as this lesson. They count once."))
            return go_to("lessons.dashboard", lesson_id=lesson_id)
        case {"lessons": lessons, "left_out": left_out}:
            told = _("Courses that got a lesson: %d. Comments that were left out: %d")
            flash(told % (lessons, left_out))
            return go_to("imports.of_office")
    return _preview(task, import_plan.preview(database(), staff(), task, Answers()))


def way_back(task: TaskRow) -> str:
    if lesson_id := task.options.get("earlier", {}).get("lesson_id"):
        return url_for("pages.lessons.dashboard", lesson_id=lesson_id)
    if course_id := task.options["course_id"]:
        return url_for("pages.courses.show", course_id=course_id)
    return url_for("pages.imports.of_office")


def _preview(task: TaskRow, plan: import_plan.Plan) -> str:
    account = tasks.account_of(task)
    return render_template("imports/preview.html", task=task, plan=plan, account=account, uses=USES)
