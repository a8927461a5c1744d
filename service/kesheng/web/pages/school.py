"""The administrator's page for the school's name, and for where its alerts go."""

from collections.abc import Sequence

from flask import Blueprint, flash, make_response, render_template, request
from werkzeug import Response

from kesheng.accounts.school import read_school, save_school
from kesheng.cases import channels
from kesheng.cases.destinations import Destination, checked_mailboxes, checked_webhook
from kesheng.errors import BadInput, Conflict
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import database, settings, staff
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import flash_test, go_to, typed_school

blueprint = Blueprint("school", __name__, url_prefix="/admin/school")


@blueprint.get("")
def show() -> str:
    listed = channels.list_channels(database(), staff())
    return render_template("school.html", school=read_school(database()), channels=listed)


@blueprint.post("")
def save() -> Response:
    """All its forms post here, so that one with a mistake comes back filled in, at this address."""
    try:
        if request.form.get("form") == "webhook":
            _add([checked_webhook(*_typed("url", "secret"))])
        elif request.form.get("form") == "email":
            fields = _typed("host", "port", "user", "password", "sender", "recipients")
            _add(checked_mailboxes(*fields))
        else:
            save_school(database(), staff(), typed_school())
            flash(_("Saved."))
    except (BadInput, Conflict) as mistake:
        flash(translated(mistake.message), "error")
        return make_response(show(), 422)
    return go_to("school.show")


@blueprint.post("/channels/<channel_id>/test")
def send_test(channel_id: str) -> Response:
    flash_test(channels.send_test(database(), settings(), staff(), channel_id))
    return go_to("school.show")


@blueprint.post("/channels/<channel_id>/remove")
def remove_channel(channel_id: str) -> Response:
    channels.remove_channel(database(), staff(), channel_id)
    return go_to("school.show")


def _add(destinations: Sequence[Destination]) -> None:
    site, for_escalation = url_for_phones() or request.host_url, "for_escalation" in request.form
    channels.add_channels(
        database(),
        staff(),
        destinations,
        site.rstrip("/"),
        for_escalation=for_escalation,
        reaches_teachers="reaches_teachers" in request.form,
    )
    flash(_("Added. Now send a test."))


def _typed(*fields: str) -> list[str]:
    return [request.form.get(field, "") for field in fields]
