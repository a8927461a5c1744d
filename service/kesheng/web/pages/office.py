"""The quality office's pages."""

from flask import Blueprint, render_template, request

from kesheng.teaching.overview import overview
from kesheng.web.context import database, staff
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
