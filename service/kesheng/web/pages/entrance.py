"""The ways in for staff: a password, or a one-time link."""

import re

from flask import Blueprint, flash, make_response, redirect, render_template, request, session
from werkzeug import Response

from kesheng.accounts import sign_in
from kesheng.errors import BadInput, Conflict
from kesheng.web.context import (
    SESSION_TOKEN,
    address,
    database,
    throttle,
)
from kesheng.web.language import translated
from kesheng.web.pages.replies import go_to, typed_school

blueprint = Blueprint("entrance", __name__)


@blueprint.get("/sign-in")
def sign_in_form() -> str:
    return render_template("sign_in.html")


@blueprint.post("/sign-in")
def sign_in_with_password() -> Response:
    form = request.form
    start_session(
        sign_in.sign_in(database(), throttle(), form["username"], form["password"], address())
    )
    return _onward()


@blueprint.get("/sign-in/<token>")
def sign_in_with_link(token: str) -> Response:
    start_session(sign_in.sign_in_by_link(database(), token))
    return _onward()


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
    except (BadInput, Conflict) as mistake:
        if sign_in.invited_user(database(), token):
            raise  # that form has only passwords, and so nothing to keep
        flash(translated(mistake.message), "error")
        return make_response(invitation(token), 422)  # with what was typed
    start_session(session_token)
    return _onward()


def new_password() -> str:
    if request.form["password"] != request.form["password_again"]:
        raise BadInput("The two passwords differ.")
    return request.form["password"]


def start_session(token: str) -> None:
    session.clear()
    session[SESSION_TOKEN] = token


def end_session() -> None:
    sign_in.sign_out(database(), session[SESSION_TOKEN])
    session.clear()


def _onward() -> Response:
    path = request.args.get("next", "")
    is_ours = re.fullmatch(r"(/[\w-]+)+", path, re.ASCII)
    return redirect(path, 303) if is_ours else go_to("account.home")
