"""The audit log."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import date

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.accounts import audit_search
from kesheng.accounts.audit import PAGE_SIZE
from kesheng.accounts.audit_search import Entry, Search
from kesheng.tables.writing import Rows, csv_bytes
from kesheng.web.context import database, staff
from kesheng.web.downloads import download_in_pieces
from kesheng.web.language import _, language, translated

FIELDS = "person", "action", "q", "from", "to"

blueprint = Blueprint("audit", __name__, url_prefix="/admin")


@blueprint.get("/audit")
def show() -> str:
    before_id = request.args.get("before", type=lambda typed: int(typed[:9]))
    entries = audit_search.entries(database(), staff(), _search(), before_id)
    return render_template(
        "audit.html",
        headings=_headings(),
        rows=_rows(entries),
        before=entries[-1].id if len(entries) == PAGE_SIZE else None,
        actions=audit_search.actions_for(staff()),
        asked={name: request.args[name] for name in FIELDS if request.args.get(name)},
    )


@blueprint.get("/audit.csv")
def export() -> Response:
    batches = audit_search.export(database(), staff(), _search())

    def pieces() -> Iterator[bytes]:
        yield csv_bytes([_headings()])
        for batch in batches:
            yield csv_bytes(_rows(batch)).removeprefix(BOM_UTF8)

    return download_in_pieces(pieces(), f"{_('Audit log')}.csv")


def _search() -> Search:
    person, action, words = (request.args.get(name, "") for name in FIELDS[:3])
    return Search(
        person, action, words, *(request.args.get(name, type=_day) for name in FIELDS[3:])
    )


def _day(typed: str) -> date:
    """The system knows no local time for a day that is centuries away."""
    return min(max(date.fromisoformat(typed), date(2000, 1, 1)), date(2999, 1, 1))


def _headings() -> list[str]:
    return [_("Time"), _("Name"), _("Username"), _("Action"), _("Subject")]


def _rows(entries: list[Entry]) -> Rows:
    is_chinese = language() == "zh"
    actions = {action: _(action) for action in {entry.action for entry in entries}}
    return [
        [
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}",
            *((translated(entry.program), "") if entry.program else (entry.name, entry.actor)),
            actions[entry.action],
            (is_chinese and entry.subject_in_chinese) or entry.subject,
        ]
        for entry in entries
    ]
