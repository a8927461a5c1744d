"""The quality office's pages."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.courses import timetable_import
from kesheng.feedback.cases import decide_case, read_cases
from kesheng.school_model import training
from kesheng.teaching.overview import overview
from kesheng.web.context import database, staff
from kesheng.web.pages.replies import go_to, uploaded_file

blueprint = Blueprint("office", __name__, url_prefix="/office")


@blueprint.get("")
def term() -> str:
    chosen_term, department = request.args.get("term", ""), request.args.get("department", "")
    words = request.args.get("q", "")
    seen = overview(database(), staff(), chosen_term, department, words, _page_number())
    return render_template("office.html", overview=seen, department=department, words=words)


@blueprint.get("/cases")
def cases() -> str:
    listed, page = read_cases(database(), staff(), _page_number())
    correction_count = training.count_corrections(database())
    return render_template("cases.html", cases=listed, page=page, correction_count=correction_count)


@blueprint.post("/cases/<comment_id>")
def decide(comment_id: str) -> Response:
    decide_case(database(), staff(), comment_id, request.form["decision"])
    return go_to("office.cases", page=str(_page_number()))


@blueprint.post("/courses")
def import_courses() -> Response:
    name, file = uploaded_file()
    return go_to(
        "tasks.show", task_id=timetable_import.start(database(), staff(), name, file.read())
    )


def _page_number() -> int:
    return request.args.get("page", 1, type=int)
