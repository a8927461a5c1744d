"""The round trip to the school's sign-in, for staff and students alike.

All that it remembers is in a cookie of its own, which names nobody and goes when the browser
is back. It never writes to the database, the log or a staff session.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from flask import Blueprint, current_app, make_response, redirect, render_template, request
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug import Response

from kesheng.accounts.providers.asking import ask
from kesheng.accounts.providers.base import CALLBACK_PATH, Attempt
from kesheng.errors import Forbidden, KeshengError
from kesheng.web.context import settings
from kesheng.web.errors import status_of
from kesheng.web.language import translated

blueprint = Blueprint("school_sign_in", __name__)

ATTEMPT_LIFETIME_S = 20 * 60

Arrival = Callable[[str, dict[str, str]], Response]
_arrivals: dict[str, Arrival] = {}


@blueprint.app_template_global()
def has_school_sign_in() -> bool:
    return settings().has_school_sign_in


def on_return(purpose: str) -> Callable[[Arrival], Arrival]:
    """Register what is done with the confirmed 工号 or 学号, and the `kept` of `send_to_school`.

    An error that it raises is shown, with a link to try again.
    """
    return lambda arrival: _arrivals.setdefault(purpose, arrival)


def send_to_school(
    purpose: str, kept: dict[str, str], *, back: str, afresh: bool = False
) -> Response:
    """Answer a link with this, not a form: the policy lets no form lead to another site.

    The browser must be at `public_url`. `back` is the path at which to try again. With `afresh`,
    the provider asks for the password even if it has a session in this browser.
    """
    attempt = Attempt(afresh)
    try:
        response = redirect(ask(settings(), lambda provider: provider.sign_in_url(attempt)), 303)
    except KeshengError as error:
        return _failure(error, back)
    trip = {"attempt": asdict(attempt), "purpose": purpose, "kept": kept, "back": back}
    response.set_cookie(
        _cookie_name(attempt.state),
        _signer().dumps(trip),
        max_age=ATTEMPT_LIFETIME_S,
        path=CALLBACK_PATH,
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@blueprint.get(CALLBACK_PATH)
def callback() -> Response:
    answer = request.args.to_dict()
    if (trip := _trip(answer.get("state", ""))) is None:
        stray = Forbidden("This sign-in is over, or was started in another browser. Start again.")
        return _failure(stray, None)
    attempt = Attempt(**trip["attempt"])
    try:
        number = ask(settings(), lambda provider: provider.number(attempt, answer))
        response = _arrivals[trip["purpose"]](number, trip["kept"])
    except KeshengError as error:
        response = _failure(error, trip["back"])
    response.delete_cookie(_cookie_name(attempt.state), CALLBACK_PATH)
    return response


def _trip(state: str) -> dict[str, Any] | None:
    try:
        cookie = request.cookies.get(_cookie_name(state), "")
        trip: dict[str, Any] = _signer().loads(cookie, max_age=ATTEMPT_LIFETIME_S)
    except BadData:
        return None
    return trip if trip["attempt"]["state"] == state else None


def _failure(error: KeshengError, back: str | None) -> Response:
    page = render_template("not_signed_in.html", message=translated(error.message), back=back)
    return make_response(page, status_of(error))


def _cookie_name(state: str) -> str:
    return f"kesheng_sign_in_{state}"  # one for each tab


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt="school sign-in")
