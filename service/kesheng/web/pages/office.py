"""The quality office's pages."""

from typing import get_args

from flask import Blueprint, render_template, request

from kesheng.ratings.rules import Within
from kesheng.teaching.overview import overview
from kesheng.web.context import database, staff
from kesheng.web.pages.terms import chosen_term

blueprint = Blueprint("office", __name__, url_prefix="/office")


@blueprint.get("")
def term() -> str:
    department = request.args.get("department", "")
    words = request.args.get("q", "")
    page_number, within = request.args.get("page", 1, type=int), _chosen_peers()
    seen = overview(database(), staff(), chosen_term(), department, words, page_number, within)
    return render_template("office.html", overview=seen, department=department, words=words)


def _chosen_peers() -> list[Within] | None:
    """None leaves it to the school's rules, and any other word ranks all together."""
    chosen = request.args.get("within")
    return [way for way in get_args(Within) if way == chosen] if chosen else None
