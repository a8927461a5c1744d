"""The administrator's pages."""

from flask import Blueprint, flash, render_template, request, session, url_for
from werkzeug import Response

from kesheng.accounts import audit, invitations, users
from kesheng.school_model import training
from kesheng.store.schema import Role
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import database, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import choice, go_to
from kesheng.web.pages.tasks import INVITATIONS_KEY

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.get("/users")
def list_users() -> str:
    return render_template("users.html", users=users.list_users(database(), staff()), roles=Role)


@blueprint.post("/users")
def add_user() -> str:
    form = request.form
    return _show(
        users.add_user(
            database(),
            staff(),
            form["username"],
            form["name"],
            choice(Role, "role"),
            form["department"],
            handles_cases="handles_cases" in form,
        )
    )


@blueprint.get("/user")
def show_user() -> str:
    user = users.find_user(database(), staff(), request.args["username"])
    return render_template("user.html", user=user, roles=Role)


@blueprint.post("/user")
def update_user() -> Response:
    form = request.form
    users.update_user(
        database(),
        staff(),
        form["username"],
        role=choice(Role, "role"),
        department=form["department"],
        active="active" in form,
        handles_cases="handles_cases" in form,
    )
    flash(_("Saved."))
    return go_to("admin.list_users")


@blueprint.post("/invitation")
def invite() -> str:
    return _show(users.invite(database(), staff(), request.form["username"]))


@blueprint.post("/invitations.xlsx")
def invite_newcomers() -> Response:
    headings = [_("Name"), _("Username"), _("Department"), _("One-time link")]
    task_id, key = invitations.start(database(), staff(), _("Users"), headings, _link(""))
    session[INVITATIONS_KEY] = key
    return go_to("tasks.show", task_id=task_id)


@blueprint.get("/audit")
def audit_log() -> str:
    before_id = request.args.get("before", type=lambda typed: int(typed[:9]))
    entries = audit.entries(database(), staff(), before_id)
    return render_template("audit.html", entries=entries, page_size=audit.PAGE_SIZE)


@blueprint.post("/training")
def learn_corrections() -> Response:
    return go_to("tasks.show", task_id=training.start(database(), staff()))


def _link(token: str) -> str:
    site = url_for_phones() or request.host_url.rstrip("/")
    return site + url_for("pages.entrance.invitation", token=token)


def _show(invitation: users.Invitation) -> str:
    return render_template("invited.html", user=invitation.user, link=_link(invitation.token))
