"""The office's rules for scores and ranks."""

from flask import Blueprint, flash, make_response, render_template, request
from werkzeug import Response

from kesheng.courses import rules
from kesheng.errors import BadInput
from kesheng.web.context import database, staff
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to

blueprint = Blueprint("rules", __name__, url_prefix="/rules")


@blueprint.get("")
def show() -> str:
    typed = {name: ",".join(values) for name, values in request.form.lists()}
    return render_template(
        "rules.html",
        typed=rules.read_rules(database()).as_typed() | typed,
        may_set=rules.may_set_rules(staff()),
    )


@blueprint.post("")
def save() -> Response:
    try:
        rules.save_rules(database(), staff(), request.form.to_dict(flat=False))
    except BadInput as mistake:
        flash(translated(mistake.message), "error")
        return make_response(show(), 422)
    flash(_("Saved."))
    return go_to("rules.show")
