"""The quality office's pages."""

from flask import Blueprint, flash, render_template, request
from werkzeug import Response

from kesheng.classroom.staff import reviews, timetable
from kesheng.classroom.staff.overview import overview
from kesheng.web.context import campus, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import go_to, uploaded_file

blueprint = Blueprint("office", __name__, url_prefix="/office")


@blueprint.get("")
def term() -> str:
    chosen_term, department = request.args.get("term", ""), request.args.get("department", "")
    words = request.args.get("q", "")
    seen = overview(campus(), staff(), chosen_term, department, words, _page_number())
    return render_template("office.html", overview=seen, department=department, words=words)


@blueprint.get("/cases")
def cases() -> str:
    listed, page = reviews.read_cases(campus(), staff(), _page_number())
    correction_count = reviews.count_corrections(campus())
    return render_template("cases.html", cases=listed, page=page, correction_count=correction_count)


@blueprint.post("/cases/<comment_id>")
def decide(comment_id: str) -> Response:
    reviews.decide(campus(), staff(), comment_id, request.form["decision"])
    return go_to("office.cases", page=str(_page_number()))


@blueprint.post("/courses")
def import_courses() -> Response:
    with uploaded_file() as path:
        imported = timetable.import_timetable(campus(), staff(), path)
    told = _("New courses: %d. Updated courses: %d. New teachers: %d")
    flash(told % imported)
    return go_to("office.term")


def _page_number() -> int:
    return request.args.get("page", 1, type=int)
