"""A course's lasting code, for a slide or the wall."""

import io

import segno
from flask import Blueprint, flash, render_template, request, url_for
from werkzeug import Response

from kesheng.errors import Conflict
from kesheng.feedback import lasting
from kesheng.store.schedule_schema import LastingCodeRow
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import database, staff
from kesheng.web.downloads import download
from kesheng.web.language import _
from kesheng.web.pages.replies import go_to

PIXELS_PER_MODULE = 24  # about 1,000 across, which is sharp on a slide

blueprint = Blueprint("schedules", __name__)


@blueprint.get("/courses/<course_id>/code")
def poster(course_id: str) -> str:
    course, code = lasting.code_of(database(), staff(), course_id)
    return render_template(
        "schedules/poster.html", course=course, code=code, site=url_for_phones(), path=_path(code)
    )


@blueprint.get("/courses/<course_id>/code.png")
def picture(course_id: str) -> Response:
    course, code = lasting.code_of(database(), staff(), course_id)
    if (site := url_for_phones()) is None:
        raise Conflict("Phones cannot reach this computer yet")
    file = io.BytesIO()
    segno.make_qr(site + _path(code), error="m").save(file, "png", scale=PIXELS_PER_MODULE)
    return download(file.getvalue(), f"{course.title} {code.code}.png")


@blueprint.post("/courses/<course_id>/code")
def replace_code(course_id: str) -> Response:
    lasting.replace(database(), staff(), course_id, request.form.get("code", ""))
    flash(_("This is the new code. The old one no longer works."))
    return go_to("schedules.poster", course_id=course_id)


def _path(code: LastingCodeRow) -> str:
    return url_for("pages.lasting.enter", lasting_code=code.code, scan=code.scan_key)
