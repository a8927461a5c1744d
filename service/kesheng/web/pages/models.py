"""The model that a term is compared under, and the office's rereading of it."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.courses.terms import parse_term, read_current_term
from kesheng.feedback import term_rereading
from kesheng.teaching import model_change
from kesheng.web.context import database, settings, staff
from kesheng.web.pages.replies import go_to
from kesheng.web.pages.terms import chosen_term

blueprint = Blueprint("models", __name__, url_prefix="/office/model")


@blueprint.app_template_global()
def term_model(term: str) -> model_change.TermModel:
    return model_change.term_model(database(), settings(), term)


blueprint.add_app_template_global(model_change.may_follow, "may_follow_rereading")


@blueprint.get("")
def show() -> str:
    term = chosen_term() or read_current_term(database())
    page_number = request.args.get("page", 1, type=int)
    seen = model_change.rereading(database(), settings(), staff(), term, page_number)
    return render_template("models/term.html", term=term, **seen._asdict())


@blueprint.post("/reread")
def start() -> Response:
    term_rereading.start(database(), settings(), staff(), term := _term())
    return go_to("models.show", term=term)


@blueprint.post("/switch")
def confirm() -> Response:
    version = request.form.get("version", "")
    term_rereading.confirm(database(), settings(), staff(), term := _term(), version)
    return go_to("models.show", term=term)


@blueprint.post("/discard")
def discard() -> Response:
    term_rereading.discard(database(), staff(), term := _term(), request.form.get("version", ""))
    return go_to("models.show", term=term)


def _term() -> str:
    return (
        parse_term(request.form["term"])
        if "term" in request.form
        else read_current_term(database())
    )
