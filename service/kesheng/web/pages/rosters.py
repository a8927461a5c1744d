"""Entering rosters, for one course or for many."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from werkzeug import Response

from kesheng.accounts import tasks
from kesheng.courses import roster_import, rosters
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import CourseRow, TaskRow
from kesheng.web.context import database, settings, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import go_to, uploaded_file

blueprint = Blueprint("rosters", __name__)
blueprint.add_app_template_global(rosters.may_change, "may_change_roster")


@blueprint.app_template_global()
def roster_of(course: CourseRow) -> RosterRow | None:
    return rosters.read_roster(database(), staff(), course.id)


@blueprint.app_template_global()
def has_school_sign_in() -> bool:
    return settings().has_school_sign_in


@blueprint.post("/courses/<course_id>/roster")
def enter(course_id: str) -> Response:
    name, file = uploaded_file()
    task_id = roster_import.start_one(database(), staff(), course_id, name, file.read())
    return go_to("tasks.show", task_id=task_id)


@blueprint.post("/courses/<course_id>/roster/switch")
def switch(course_id: str) -> Response:
    rosters.switch(database(), staff(), course_id, is_on="on" in request.form)
    flash(_("Saved. It holds for lessons from now on."))
    return redirect(_course_page(course_id), 303)


@blueprint.post("/courses/<course_id>/roster/remove")
def remove(course_id: str) -> Response:
    rosters.remove(database(), staff(), course_id)
    flash(_("Saved. It holds for lessons from now on."))
    return redirect(_course_page(course_id), 303)


@blueprint.post("/office/rosters")
def enter_many() -> Response:
    (name, file), term = uploaded_file(), request.form.get("term", "")
    task_id = roster_import.start_many(database(), staff(), term, name, file.read())
    return go_to("tasks.show", task_id=task_id)


def outcome_page(task: TaskRow) -> str:
    return render_template(
        "rosters/outcome.html",
        task=task,
        account=tasks.account_of(task),
        misses=roster_import.misses_of(task),
        way_back=way_back(task),
    )


def way_back(task: TaskRow) -> str:
    if course_id := task.options.get("course_id"):
        return _course_page(course_id)
    return url_for("pages.office.term", term=task.options["term"])


def _course_page(course_id: str) -> str:
    return url_for("pages.courses.show", course_id=course_id)
