"""The students' pages. Their scripts send and follow comments through the JSON API."""

import secrets
from datetime import timedelta

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from kesheng.errors import Forbidden, NotFound
from kesheng.feedback import codes, joining, limits
from kesheng.store.schema import LessonRow
from kesheng.web.api import RESPONDENT_COOKIE
from kesheng.web.context import address, database, settings, throttle
from kesheng.web.language import translated

RESPONDENT_LIFETIME = timedelta(days=1)

blueprint = Blueprint("student", __name__)


@blueprint.context_processor
def _stated_terms() -> dict[str, object]:
    return {"limits": limits, "settings": settings()}


@blueprint.get("/")
def enter_code() -> Response | str:
    if not (typed_code := request.args.get("code")):
        return render_template("student/enter_code.html")
    lesson = joining.join(database(), throttle(), typed_code, address())
    return redirect(url_for(".join", join_code=lesson.join_code), 303)


@blueprint.errorhandler(NotFound)
def _ask_for_the_code_again(error: NotFound) -> Response:
    page = render_template("student/enter_code.html", mistake=translated(error.message))
    return make_response(page, 404)


@blueprint.get("/j/<join_code>")
def join(join_code: str) -> Response:
    lesson = joining.join(database(), throttle(), join_code, address(), request.args.get("scan"))
    ticket = _valid_ticket(lesson)
    response = make_response(
        render_template(
            "student/join.html",
            lesson=lesson,
            is_open=joining.takes_comments(lesson),
            needs_ticket=lesson.ticket_count and not ticket,
            submit_url=_submit_url(lesson, ticket=ticket),
        )
    )
    # Renewed at each visit: if it ran out during a lesson, the phone would get a second vote.
    response.set_cookie(
        RESPONDENT_COOKIE,
        request.cookies.get(RESPONDENT_COOKIE) or secrets.token_urlsafe(),
        max_age=RESPONDENT_LIFETIME,
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.get("/kiosk/<join_code>")
def kiosk(join_code: str) -> str:
    lesson = joining.join(database(), throttle(), join_code, address(), request.args.get("scan"))
    key = request.args.get("kiosk")
    joining.check_kiosk_key(lesson, key)
    return render_template(
        "student/kiosk.html",
        lesson=lesson,
        is_open=joining.takes_comments(lesson),
        submit_url=_submit_url(lesson, kiosk=key),
    )


@blueprint.get("/my-comments")
def my_comments() -> str:
    """Show the phone's own, or the one whose receipt follows the #, which no log sees."""
    return render_template("student/my_comments.html")


@blueprint.get("/phone-check")
def phone_check() -> str:
    return render_template("student/phone_check.html")


def _valid_ticket(lesson: LessonRow) -> str | None:
    try:
        return joining.checked_ticket(lesson, request.args.get("ticket"))
    except Forbidden:
        return None


def _submit_url(lesson: LessonRow, ticket: str | None = None, kiosk: str | None = None) -> str:
    # With the scan key even after a typed code, since a retry may come from another network.
    scan = codes.scan_key(lesson)
    return url_for(
        "api.submit_comment", join_code=lesson.join_code, scan=scan, ticket=ticket, kiosk=kiosk
    )
