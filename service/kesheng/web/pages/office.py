"""The quality office's pages."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.courses import timetable_import
from kesheng.teaching.overview import overview
from kesheng.web.context import database, staff
from kesheng.web.pages.replies import go_to, uploaded_file
from kesheng.web.pages.terms import chosen_term

blueprint = Blueprint("office", __name__, url_prefix="/office")


@blueprint.get("")
def term() -> str:
    department = request.args.get("department", "")
    words = request.args.get("q", "")
    seen = overview(
        database(), staff(), chosen_term(), department, words, request.args.get("page", 1, type=int)
    )
    return render_template("office.html", overview=seen, department=department, words=words)


@blueprint.post("/courses")
def import_courses() -> Response:
    name, file = uploaded_file()
    return go_to(
        "tasks.show", task_id=timetable_import.start(database(), staff(), name, file.read())
    )
