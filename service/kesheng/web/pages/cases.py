"""What awaits a handler's or an officer's decision."""

from flask import Blueprint, flash, render_template, request
from werkzeug import Response

from kesheng.cases import handling
from kesheng.feedback import marks, reviews
from kesheng.school_model import training
from kesheng.store.case_schema import Event
from kesheng.web.context import database, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import choice, go_to

blueprint = Blueprint("cases", __name__, url_prefix="/office")


@blueprint.get("/cases")
def waiting() -> str:
    ended, number = "ended" in request.args, request.args.get("page", 1, type=int)
    cases, page = handling.list_cases(database(), staff(), ended=ended, page_number=number)
    return render_template(
        "cases/waiting.html",
        cases=cases,
        page=page,
        ended=ended,
        review=reviews.for_the_office(database(), staff()),
        correction_count=training.count_corrections(database()),
    )


@blueprint.get("/cases/<case_id>")
def show(case_id: str) -> str:
    case = handling.read_case(database(), staff(), case_id)
    return render_template(
        "cases/case.html", case=case, max_characters=handling.MAX_NOTE_CHARACTERS
    )


@blueprint.post("/cases/<case_id>")
def decide(case_id: str) -> Response:
    revision = request.form.get("revision", -1, type=int)
    reviews.decide_case(database(), staff(), case_id, choice(Event, "event"), revision)
    return go_to("cases.show", case_id=case_id)


@blueprint.post("/cases/<case_id>/<any(note, reply):event>")
def write(case_id: str, event: str) -> Response:
    handling.write(database(), staff(), case_id, Event(event), request.form["text"])
    flash(_("Saved."))
    return go_to("cases.show", case_id=case_id)


@blueprint.post("/marks/<comment_id>")
def decide_mark(comment_id: str) -> Response:
    marks.decide_mark(database(), staff(), comment_id, accept="accept" in request.form)
    return go_to("cases.waiting")
