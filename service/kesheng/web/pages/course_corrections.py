"""The page on which a course is renamed, shared, handed over, merged, archived or deleted."""

from flask import Blueprint, flash, make_response, render_template, request
from werkzeug import Response

from kesheng.courses import corrections, sharing
from kesheng.errors import BadInput, Conflict, TooLarge
from kesheng.feedback import merging
from kesheng.teaching.course_options import course_options
from kesheng.web.context import database, staff
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to

blueprint = Blueprint("course_corrections", __name__, url_prefix="/courses/<course_id>")


@blueprint.get("/corrections")
def show(course_id: str) -> str:
    options = course_options(database(), staff(), course_id)
    return render_template("course_corrections.html", options=options)


@blueprint.post("/corrections")
def save(course_id: str) -> Response:
    """Its forms post here, so that one with a mistake comes back filled in, at this address."""
    asked = database(), staff(), course_id
    try:
        match request.form.get("form"):
            case "rename":
                corrections.rename(*asked, _typed("name"), _typed("section"), _typed("code"))
            case "move":
                corrections.move(*asked, _typed("term"), _typed("department"))
            case "room":
                corrections.set_room(*asked, _typed("room"))
            case "share":
                sharing.share(*asked, _typed("colleague"))
            case "unshare":
                sharing.end_sharing(*asked)
            case "hand_over":
                course_id = merging.hand_over(*asked, _typed("successor"))
            case "merge":
                merging.merge(database(), staff(), _typed("source"), course_id)
            case "archive" | "restore" as form:
                corrections.archive(*asked, is_archived=form == "archive")
            case _other:
                raise BadInput("Choose one of the options.")
    except (BadInput, Conflict, TooLarge) as mistake:
        flash(translated(mistake.message), "error")
        return make_response(show(course_id), 422)
    flash(_("Saved."))
    return go_to("courses.show", course_id=course_id)


@blueprint.post("/delete")
def delete(course_id: str) -> Response:
    corrections.delete_unused(database(), staff(), course_id)
    return go_to("account.home")


def _typed(field: str) -> str:
    return request.form.get(field, "")
