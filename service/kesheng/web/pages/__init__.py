"""The pages: a module for each kind of visitor."""

from apiflask import APIBlueprint
from flask import Flask, redirect, request, url_for
from werkzeug import Response

from kesheng.web import display
from kesheng.web.context import csrf, staff_by_cookie
from kesheng.web.pages import (
    account,
    admin,
    analyses,
    audit,
    cases,
    class_replies,
    course_corrections,
    courses,
    entrance,
    imports,
    lasting,
    lectures,
    lessons,
    models,
    observations,
    office,
    polls,
    questions,
    receipts,
    retention,
    rooms,
    rosters,
    rules,
    schedules,
    school,
    school_sign_in,
    student,
    surveys,
    tasks,
    term_reports,
    terms,
    threads,
    timetables,
)

OPEN_TO_ALL = (
    student.blueprint,
    lasting.blueprint,
    polls.blueprint,
    receipts.blueprint,
    entrance.blueprint,
    school_sign_in.blueprint,
)
STAFF_ONLY = (
    account.blueprint,
    courses.blueprint,
    course_corrections.blueprint,
    analyses.blueprint,
    imports.blueprint,
    lectures.blueprint,
    observations.blueprint,
    lessons.blueprint,
    questions.blueprint,
    class_replies.blueprint,
    office.blueprint,
    models.blueprint,
    terms.blueprint,
    term_reports.blueprint,
    cases.blueprint,
    admin.blueprint,
    audit.blueprint,
    school.blueprint,
    retention.blueprint,
    rooms.blueprint,
    rosters.blueprint,
    rules.blueprint,
    schedules.blueprint,
    surveys.blueprint,
    tasks.blueprint,
    threads.blueprint,
    timetables.blueprint,
)


def install(app: Flask) -> None:
    pages = APIBlueprint("pages", __name__, enable_openapi=False)
    pages.before_request(analyses.allow_large_files)
    pages.before_request(_guard)
    for blueprint in (*OPEN_TO_ALL, *STAFF_ONLY):
        pages.register_blueprint(blueprint)
    app.register_blueprint(pages)
    display.install(app)


def _guard() -> Response | None:
    is_open = request.blueprint in {f"pages.{blueprint.name}" for blueprint in OPEN_TO_ALL}
    if not (is_open or staff_by_cookie()):
        come_back_to = request.path if request.method == "GET" else None
        return redirect(url_for("pages.entrance.sign_in_form", next=come_back_to), 303)
    csrf.protect()
    return None
