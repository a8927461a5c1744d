"""The room's microphone, on a lesson's page of devices."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.rooms import recorders
from kesheng.web.context import database, staff
from kesheng.web.pages.replies import fragment, go_to

blueprint = Blueprint("rooms", __name__)


@blueprint.get("/lessons/<lesson_id>/room/live")
def update(lesson_id: str) -> Response:
    microphone = recorders.read_status(database(), staff(), lesson_id)
    return fragment(render_template("parts/room_live.html", microphone=microphone))


@blueprint.post("/lessons/<lesson_id>/room")
def choose(lesson_id: str) -> Response:
    recorders.choose_room(database(), staff(), lesson_id, request.form.get("room", ""))
    return go_to("lessons.devices", lesson_id=lesson_id)
