"""One's own account."""

from flask import Blueprint, flash, render_template, request, session
from werkzeug import Response

from kesheng.accounts import sign_in
from kesheng.store.schema import Role
from kesheng.web.context import address, database, staff, throttle
from kesheng.web.language import _
from kesheng.web.pages.entrance import (
    MISTAKES,
    THROUGH_SCHOOL,
    end_session,
    form_again,
    new_password,
    start_session,
)
from kesheng.web.pages.replies import go_to

blueprint = Blueprint("account", __name__)


@blueprint.get("/home")
def home() -> Response:
    homes = dict.fromkeys((Role.HEAD, Role.OFFICER, Role.DEAN), "office.term")
    homes[Role.COUNSELLOR] = "cases.waiting"
    return go_to(homes.get(staff().role, "courses.own"))


@blueprint.get("/account")
def show() -> str:
    return render_template("account.html", is_through_school=session.get(THROUGH_SCHOOL))


@blueprint.post("/account")
def change_password() -> Response:
    old = request.form["old_password"]
    try:
        start_session(
            sign_in.change_password(database(), throttle(), staff(), old, new_password(), address())
        )
    except MISTAKES as mistake:
        return form_again(mistake, show)
    flash(_("The password is changed, and your other devices are signed out."))
    return go_to("account.home")


@blueprint.post("/sign-out")
def sign_out() -> Response:
    return end_session()
