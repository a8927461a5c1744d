"""The ways in for staff: the school's sign-in, a password, or a one-time link."""

import re
from collections.abc import Callable
from contextlib import suppress

from flask import (
    Blueprint,
    current_app,
    flash,
    make_response,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask_wtf.csrf import CSRFError
from werkzeug import Response

from kesheng.accounts import school_staff, sign_in
from kesheng.accounts.providers.asking import ask
from kesheng.errors import BadInput, Conflict, KeshengError, NotFound, Throttled, Unavailable
from kesheng.web.context import SESSION_TOKEN, address, database, settings, throttle
from kesheng.web.errors import status_of
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to, typed_school
from kesheng.web.pages.school_sign_in import on_return, send_to_school

blueprint = Blueprint("entrance", __name__)

MISTAKES = (BadInput, Conflict, Throttled)
THROUGH_SCHOOL = "through_school"


@blueprint.get("/sign-in")
def sign_in_form() -> str:
    # At the public address, since the provider's answer must find the cookie that is set there.
    path = url_for(".sign_in_at_school", next=_next_path())
    school_url = f"{settings().public_url}{path}" if settings().has_school_sign_in else None
    return render_template("sign_in.html", school_url=school_url)


@blueprint.post("/sign-in")
def sign_in_with_password() -> Response:
    username, password = request.form["username"], request.form["password"]
    try:
        start_session(sign_in.sign_in(database(), throttle(), username, password, address()))
    except MISTAKES as mistake:
        return form_again(mistake, sign_in_form)
    return _go_on(_next_path())


@blueprint.get("/sign-in/school")
def sign_in_at_school() -> Response:
    kept, back = {"next": _next_path() or ""}, url_for(".sign_in_form", next=_next_path())
    return send_to_school("staff", kept, back=back, afresh=settings().sign_in_afresh)


@on_return("staff")
def _back_from_school(number: str, kept: dict[str, str]) -> Response:
    start_session(school_staff.sign_in(database(), number))
    session[THROUGH_SCHOOL] = True
    return _go_on(kept["next"])


@blueprint.get("/sign-out/school")
def sign_out_at_school() -> Response | str:
    with suppress(Unavailable):
        if url := ask(settings(), lambda provider: provider.sign_out_url()):
            return redirect(url, 303)
    return render_template("signed_out.html")


@blueprint.get("/sign-in/<token>")
def sign_in_with_link(token: str) -> Response:
    start_session(sign_in.sign_in_by_link(database(), token))
    return _go_on(_next_path())


@blueprint.get("/welcome/<token>")
def invitation(token: str) -> str:
    return render_template("invitation.html", user=sign_in.invited_user(database(), token))


@blueprint.post("/welcome/<token>")
def accept_invitation(token: str) -> Response:
    username, name = request.form.get("username", ""), request.form.get("name", "")
    try:
        session_token = sign_in.accept_invitation(
            database(), token, new_password(), username, name, typed_school()
        )
    except MISTAKES as mistake:
        return form_again(mistake, lambda: invitation(token))
    start_session(session_token)
    return _go_on(_next_path())


@blueprint.errorhandler(CSRFError)
def _renew_form(_error: CSRFError) -> Response:
    """Signing out in another tab, or closing the browser, outdates a form that is still shown."""
    token = (request.view_args or {}).get("token")
    if token:
        try:
            sign_in.invited_user(database(), token)
        except NotFound as spent:  # raised in a handler, it would count as a fault
            return make_response(current_app.handle_user_exception(spent))
    flash(_("The form was out of date. Send it again."), "error")
    return make_response(invitation(token) if token else sign_in_form(), 400)


def form_again(mistake: KeshengError, draw_form: Callable[[], str]) -> Response:
    """Draw it in this very answer, which needs neither a script nor a Referer."""
    flash(translated(mistake.message), "error")
    response = make_response(draw_form(), status_of(mistake))
    response.retry_after = getattr(mistake, "retry_after_s", None)
    return response


def new_password() -> str:
    if request.form["password"] != request.form["password_again"]:
        raise BadInput("The two passwords differ.")
    return request.form["password"]


def start_session(token: str) -> None:
    session.clear()
    session[SESSION_TOKEN] = token


def end_session(kiosk_path: str | None = None) -> Response:
    """The next person at this computer must not find the provider's session either."""
    was_through_school = session.get(THROUGH_SCHOOL) and settings().has_school_sign_in
    sign_in.sign_out(database(), session[SESSION_TOKEN])
    session.clear()
    if was_through_school:
        return make_response(render_template("signed_out.html", kiosk_path=kiosk_path))
    return redirect(kiosk_path, 303) if kiosk_path else go_to("student.enter_code")


def _next_path() -> str | None:
    path = request.args.get("next", "")
    return path if re.fullmatch(r"(/[\w-]+)+", path, re.ASCII) else None


def _go_on(path: str | None) -> Response:
    return redirect(path, 303) if path else go_to("account.home")
