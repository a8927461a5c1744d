"""The quality office's overview, and the pages beside it."""

from typing import get_args

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.paging import paged
from kesheng.ratings.rules import Within
from kesheng.tables.writing import workbook_bytes
from kesheng.teaching import repairs as repair_list
from kesheng.teaching import search as searching
from kesheng.teaching.lesson_report import COMMENTS_PER_PAGE
from kesheng.teaching.overview import Overview, export_overview, overview
from kesheng.teaching.scope import Scope, scope_of
from kesheng.web import overview_tables
from kesheng.web.context import database, staff
from kesheng.web.downloads import download
from kesheng.web.language import _
from kesheng.web.pages.terms import chosen_term

LINES_PER_PAGE = 100

blueprint = Blueprint("office", __name__, url_prefix="/office")


@blueprint.get("")
def term() -> str:
    seen = _overview()
    departments = overview_tables.departments(seen)
    return _page("office.html", seen, overview_tables.courses(seen), departments=departments)


@blueprint.get("/teachers")
def teachers() -> str:
    seen = _overview()
    return _page("office/teachers.html", seen, overview_tables.teachers(seen))


@blueprint.get("/overview.xlsx")
def workbook() -> Response:
    seen = export_overview(database(), _overview())
    content = workbook_bytes(overview_tables.sheets(seen))
    return download(content, f"{seen.scope} {_('Overview')}.xlsx")


@blueprint.get("/search")
def search() -> str:
    scope, words = chosen_scope(), request.args.get("words", "")
    start = (request.args.get(name, 0, type=int) for name in searching.Position._fields)
    return render_template(
        "office/search.html",
        scope=scope,
        words=words,
        findings=searching.search(database(), scope, words, searching.Position(*start)),
        max_characters=searching.MAX_CHARACTERS,
        page_size=COMMENTS_PER_PAGE,
    )


@blueprint.get("/repairs")
def repairs() -> str:
    scope = chosen_scope()
    listed = repair_list.repairs(database(), scope, request.args.get("page", 1, type=int))
    return render_template("office/repairs.html", scope=scope, repairs=listed)


def chosen_scope() -> Scope:
    return scope_of(database(), staff(), chosen_term(), request.args.get("department", ""))


def _overview() -> Overview:
    department, words = request.args.get("department", ""), request.args.get("q", "")
    listed = words, _chosen_peers(), "unstarted" in request.args
    return overview(database(), staff(), chosen_term(), department, *listed)


def _page(template: str, seen: Overview, table: overview_tables.Table, **more: object) -> str:
    lines, page = paged(table.lines, request.args.get("page", 1, type=int), LINES_PER_PAGE)
    chosen = {name: request.args.get(name) for name in ("department", "q", "within", "unstarted")}
    shown = {"table": table._replace(lines=lines), "page": page, "chosen": chosen}
    return render_template(template, overview=seen, scope=seen.scope, **shown, **more)


def _chosen_peers() -> list[Within] | None:
    """None leaves it to the school's rules, and any other word ranks all together."""
    chosen = request.args.get("within")
    return [way for way in get_args(Within) if way == chosen] if chosen else None
