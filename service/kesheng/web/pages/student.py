"""The students' pages. Their scripts send and follow comments through the JSON API."""

from dataclasses import replace

from flask import Blueprint, flash, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from kesheng.errors import Conflict, Forbidden, NotFound
from kesheng.feedback import ballots, codes, joining, limits, watching
from kesheng.feedback.closing import REOPENS_FOR
from kesheng.schedules import lasting
from kesheng.store.schema import LessonRow
from kesheng.web import visitors
from kesheng.web.context import address, database, settings, throttle
from kesheng.web.language import translated
from kesheng.web.pages.school_sign_in import on_return, send_to_school

BALLOT = "ballot"  # what a student signs in for

blueprint = Blueprint("student", __name__)


@blueprint.context_processor
def _stated_terms() -> dict[str, object]:
    return {"limits": limits, "settings": settings(), "reopens_for": REOPENS_FOR}


@blueprint.get("/")
def enter_code() -> Response | str:
    if not (typed_code := request.args.get("code")):
        return render_template("student/enter_code.html")
    join_code, screen_key = codes.split_typed(typed_code)
    if lasting.find(database(), join_code):
        code = lasting.join(database(), throttle(), join_code, address(), None)
        path = url_for("pages.lasting.enter", lasting_code=code.code, scan=code.scan_key)
        return redirect(path, 303)
    lesson = joining.join(database(), throttle(), join_code, address())
    return redirect(url_for(".join", join_code=lesson.join_code, now=screen_key), 303)


@blueprint.errorhandler(NotFound)
def _ask_for_the_code_again(error: NotFound) -> Response:
    page = render_template("student/enter_code.html", mistake=translated(error.message))
    return make_response(page, 404)


@blueprint.get("/j/<join_code>")
def join(join_code: str) -> Response:
    lesson, (visitor, phone) = visitors.lesson_at(join_code), visitors.with_phone()
    shown = request.args.get("now")
    if visitor.has_pass_to(lesson) or joining.earns_pass(throttle(), lesson, address(), shown):
        visitor = replace(visitor, entry_pass=codes.entry_pass(lesson, phone))
    is_open = lesson.takes_comments
    page = render_template(
        "student/join.html",
        lesson=lesson,
        barrier=joining.door_barrier(lesson, visitor) if is_open else joining.Barrier.CLOSED,
        ticket_is_shared=joining.ticket_is_shared(database(), lesson, visitor),
        submit_url=_submit_url(lesson, ticket=visitor.ticket_to(lesson)),
        **_watching(lesson),
    )
    return visitors.remember(make_response(page), lesson, visitor)


@blueprint.get("/j/<join_code>/live")
def live(join_code: str) -> Response:
    """Open pages poll it, and its path keeps them in the server's slow lane."""
    state = watching.watch(database(), join_code, request.args.get("scan"))
    return Response(state.model_dump_json(), mimetype="application/json")


@blueprint.get("/j/<join_code>/sign-in")
def sign_in(join_code: str) -> Response:
    """The provider is not told which lesson this is for."""
    lesson, (visitor, _phone) = visitors.lesson_at(join_code), visitors.with_phone()
    is_wanted = joining.barrier(lesson, visitor) is joining.Barrier.SIGN_IN
    if not (is_wanted and settings().has_school_sign_in):
        return redirect(visitors.join_path(lesson), 303)
    kept = {"join_code": lesson.join_code, "scan": codes.scan_key(lesson)}
    away = send_to_school(
        BALLOT, kept, back=visitors.join_path(lesson), afresh="afresh" in request.args
    )
    return visitors.remember(away, lesson, visitor)


@on_return(BALLOT)
def _take_ballot(student_number: str, kept: dict[str, str]) -> Response:
    lesson = joining.join(database(), throttle(), kept["join_code"], address(), kept["scan"])
    visitor, phone = visitors.with_phone()
    try:
        visitor = replace(visitor, ballot=ballots.take(database(), lesson, student_number, phone))
    except (Conflict, Forbidden) as refusal:
        flash(translated(refusal.message), "error")
    return visitors.remember(redirect(visitors.join_path(lesson), 303), lesson, visitor)


@blueprint.get("/j/<join_code>/report")
def report(join_code: str) -> Response:
    lesson, (visitor, _phone) = visitors.lesson_at(join_code), visitors.with_phone()
    submit_url = _submit_url(lesson, audience="school")
    page = render_template("student/report.html", lesson=lesson, submit_url=submit_url)
    return visitors.remember(make_response(page), lesson, visitor)


@blueprint.get("/kiosk/<join_code>")
def kiosk(join_code: str) -> Response | str:
    """The link is traded for a cookie, so that the address bar holds nothing worth copying."""
    lesson = visitors.lesson_at(join_code)
    if request.args.get("kiosk") in codes.recent_kiosk_links(lesson):
        plain = url_for(".kiosk", join_code=lesson.join_code, scan=codes.scan_key(lesson))
        as_kiosk = joining.Visitor(kiosk_key=codes.kiosk_key(lesson))
        return visitors.remember(redirect(plain, 303), lesson, as_kiosk)
    joining.check_kiosk_key(lesson, request.cookies.get(visitors.KIOSK_COOKIE))
    barrier = joining.Barrier.SIGN_IN if lesson.needs_sign_in else None
    return render_template(
        "student/kiosk.html",
        lesson=lesson,
        barrier=barrier if lesson.takes_comments else joining.Barrier.CLOSED,
        submit_url=_submit_url(lesson, kiosk="yes"),
        **_watching(lesson),
    )


@blueprint.get("/my-comments")
def my_comments() -> str:
    """Show the phone's own, or the one whose receipt follows the #, which no log sees."""
    return render_template("student/my_comments.html")


@blueprint.get("/phone-check")
def phone_check() -> str:
    return render_template("student/phone_check.html")


def _watching(lesson: LessonRow) -> dict[str, object]:
    scan_key = codes.scan_key(lesson)
    return {
        "live": watching.watch(database(), lesson.join_code, scan_key),
        "live_url": url_for(".live", join_code=lesson.join_code, scan=scan_key),
    }


def _submit_url(lesson: LessonRow, **more: str | None) -> str:
    # With the scan key even after a typed code, since a retry may come from another network.
    query = {"scan": codes.scan_key(lesson), "late": "true", **more}
    return url_for("api.submit_comment", join_code=lesson.join_code, **query)  # type: ignore[arg-type]
