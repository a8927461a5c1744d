"""One's own account."""

from collections.abc import Sequence

from flask import Blueprint, flash, render_template, request, session
from werkzeug import Response

from kesheng.accounts import former, sign_in
from kesheng.cases import teacher_addresses
from kesheng.cases.destinations import Service
from kesheng.store.schema import FormerAccountRow, Role
from kesheng.web.context import address, database, settings, staff, throttle
from kesheng.web.language import _
from kesheng.web.pages.entrance import (
    MISTAKES,
    THROUGH_SCHOOL,
    end_session,
    form_again,
    new_password,
    start_session,
)
from kesheng.web.pages.replies import choice, flash_test, go_to

blueprint = Blueprint("account", __name__)


@blueprint.get("/home")
def home() -> Response:
    homes = dict.fromkeys((Role.HEAD, Role.OFFICER, Role.DEAN), "office.term")
    homes[Role.COUNSELLOR] = "cases.waiting"
    homes[Role.SUPERVISOR] = "observations.listing"
    return go_to(homes.get(staff().role, "courses.own"))


@blueprint.get("/account")
def show() -> str:
    return render_template(
        "account.html",
        is_through_school=session.get(THROUGH_SCHOOL),
        messages=teacher_addresses.read_choice(database(), staff()),
    )


@blueprint.post("/account")
def save() -> Response:
    """Both its forms post here, so that one with a mistake comes back at this address."""
    return _save_address() if "service" in request.form else _change_password()


def _save_address() -> Response:
    typed = (request.form.get(field, "") for field in ("address", "secret"))
    try:
        chosen = teacher_addresses.typed_address(choice(Service, "service"), *typed)
        is_new = teacher_addresses.save_address(database(), staff(), chosen)
    except MISTAKES as mistake:
        return form_again(mistake, show)
    return send_test() if is_new else go_to("account.show")


@blueprint.post("/account/messages/test")
def send_test() -> Response:
    flash_test(teacher_addresses.send_test(database(), settings(), throttle(), staff()))
    return go_to("account.show")


@blueprint.post("/account/messages/remove")
def remove_address() -> Response:
    teacher_addresses.remove_address(database(), staff())
    return go_to("account.show")


def _change_password() -> Response:
    old = request.form["old_password"]
    try:
        start_session(
            sign_in.change_password(database(), throttle(), staff(), old, new_password(), address())
        )
    except MISTAKES as mistake:
        return form_again(mistake, show)
    flash(_("The password is changed, and your other devices are signed out."))
    return go_to("account.home")


@blueprint.app_template_global()
def former_accounts() -> Sequence[FormerAccountRow]:
    return former.unclaimed(database(), staff())


@blueprint.post("/account/former")
def claim_former() -> Response:
    former_id, password = (request.form.get(field, "") for field in ("former_id", "password"))
    former.claim_by_password(database(), throttle(), staff(), former_id, password, address())
    flash(_("Unlocked. Any private recordings and drafts of that account are yours again."))
    return go_to("account.home")


@blueprint.post("/sign-out")
def sign_out() -> Response:
    return end_session()
