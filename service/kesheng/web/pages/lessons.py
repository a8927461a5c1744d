"""One lesson: on the projector, and on the teacher's own screen."""

from flask import Blueprint, flash, make_response, redirect, render_template, request, url_for
from werkzeug import Response
from werkzeug.http import generate_etag

from kesheng.feedback import cases, closing, codes, imports, lessons
from kesheng.store.schema import LessonRow
from kesheng.teaching import lesson_report
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import database, reader, settings, staff
from kesheng.web.language import _, language
from kesheng.web.pages.entrance import end_session
from kesheng.web.pages.replies import go_to

blueprint = Blueprint("lessons", __name__)


@blueprint.get("/lessons/<lesson_id>/projector")
def projector(lesson_id: str) -> str:
    live = lesson_report.watch(database(), settings(), staff(), lesson_id)
    return render_template(
        "projector.html", live=live, site=url_for_phones(), join_path=_join_path(live.lesson)
    )


@blueprint.get("/lessons/<lesson_id>/projector/live")
def projector_update(lesson_id: str) -> Response:
    return _live_part("parts/projector_live.html", lesson_id)


@blueprint.get("/lessons/<lesson_id>")
def dashboard(lesson_id: str) -> str:
    return render_template(
        "dashboard.html",
        live=lesson_report.watch(database(), settings(), staff(), lesson_id),
        texts=lesson_report.read_texts(database(), staff(), lesson_id),
    )


@blueprint.get("/lessons/<lesson_id>/live")
def dashboard_update(lesson_id: str) -> Response:
    return _live_part("parts/dashboard_live.html", lesson_id)


@blueprint.post("/lessons/<lesson_id>/close")
def close(lesson_id: str) -> Response:
    closing.close_lesson(database(), reader(), staff(), lesson_id)
    # From the projector it must not lead to the comments, in front of the class.
    page = "lessons.projector" if "projecting" in request.form else "lessons.dashboard"
    return go_to(page, lesson_id=lesson_id)


@blueprint.post("/lessons/<lesson_id>/delete")
def undo_import(lesson_id: str) -> Response:
    return go_to("courses.show", course_id=imports.undo_import(database(), staff(), lesson_id))


@blueprint.post("/lessons/<lesson_id>/comments/<comment_id>/mark")
def mark_misread(lesson_id: str, comment_id: str) -> Response:
    cases.mark_misread(database(), staff(), lesson_id, comment_id, request.form["sentiment"])
    flash(_("Sent to the quality office. It does not change this lesson's score."))
    return go_to("lessons.dashboard", lesson_id=lesson_id)


@blueprint.get("/lessons/<lesson_id>/tickets")
def tickets(lesson_id: str) -> str:
    lesson = lessons.find_lesson(database(), staff(), lesson_id)
    paths = {ticket: _join_path(lesson, ticket) for ticket in codes.tickets(lesson)}
    return render_template("tickets.html", lesson=lesson, site=url_for_phones(), paths=paths)


@blueprint.get("/lessons/<lesson_id>/devices")
def devices(lesson_id: str) -> str:
    lesson = lessons.find_lesson(database(), staff(), lesson_id)
    return render_template(
        "devices.html", lesson=lesson, site=url_for_phones(), kiosk_path=_kiosk_path(lesson)
    )


@blueprint.post("/lessons/<lesson_id>/kiosk")
def hand_over(lesson_id: str) -> Response:
    """Students will hold this device, and Back must not lead them to the teacher's pages."""
    lesson = lessons.find_lesson(database(), staff(), lesson_id)
    end_session()
    return redirect(_kiosk_path(lesson), 303)


@blueprint.get("/try-your-phone")
def try_your_phone() -> str:
    return render_template("try_your_phone.html", site=url_for_phones())


def _live_part(template: str, lesson_id: str) -> Response:
    """Drawing is most of a poll's cost, so the tag comes from what would be drawn."""
    live = lesson_report.watch(database(), settings(), staff(), lesson_id)
    shown = live.score, live.minutes_open, live.is_stalled, live.minutes_to_wait, language()
    etag = generate_etag(repr(shown).encode())
    is_current = request.if_none_match.contains_weak(etag)
    response = (
        Response(status=304) if is_current else make_response(render_template(template, live=live))
    )
    response.set_etag(etag)
    return response


def _join_path(lesson: LessonRow, ticket: str | None = None) -> str:
    scan = codes.scan_key(lesson)
    return url_for("pages.student.join", join_code=lesson.join_code, scan=scan, ticket=ticket)


def _kiosk_path(lesson: LessonRow) -> str:
    return url_for("pages.student.kiosk", join_code=lesson.join_code, kiosk=codes.kiosk_key(lesson))
