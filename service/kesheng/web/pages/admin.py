"""The pages of users and departments, for the administrator and the head of the office."""

from flask import Blueprint, flash, render_template, request, session, url_for
from werkzeug import Response

from kesheng.accounts import departments, invitations, users
from kesheng.paging import paged
from kesheng.personnel import department_renaming, merging
from kesheng.school_model import training
from kesheng.store.schema import Role
from kesheng.web.addresses import url_for_phones
from kesheng.web.context import SESSION_TOKEN, database, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import choice, go_to
from kesheng.web.pages.tasks import INVITATIONS_KEY

USERS_PER_PAGE = 50

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.get("/users")
def list_users() -> str:
    words = request.args.get("q", "")
    found = users.list_users(database(), staff(), words)
    shown, page = paged(found, request.args.get("page", 1, type=int), USERS_PER_PAGE)
    invitable = users.invitable_ids(database(), staff())
    return render_template(
        "users.html",
        users=shown,
        page=page,
        words=words,
        invitable=invitable,
        has_newcomers=any(user.id in invitable and not user.has_way_in for user in found),
        roles=Role,
        departments=departments.served_by(database(), staff()),
    )


@blueprint.post("/users")
def add_user() -> Response:
    form = request.form
    invitation = users.add_user(
        database(),
        staff(),
        form["username"],
        form["name"],
        choice(Role, "role"),
        *form.getlist("department"),
        handles_cases="handles_cases" in form,
        secret=session[SESSION_TOKEN],
    )
    return go_to("admin.show_link", username=invitation.user.username)


@blueprint.get("/user")
def show_user() -> str:
    user = users.find_user(database(), staff(), request.args["username"])
    words = request.args.get("q", "").strip()
    alike = users.list_users(database(), staff(), words or user.name)
    return render_template(
        "user.html",
        user=user,
        words=words,
        others=[each for each in alike if each.id not in (user.id, staff().user_id)][:10],
        roles=Role,
        departments=departments.served_by(database(), staff()),
    )


@blueprint.post("/user")
def update_user() -> Response:
    form = request.form
    users.update_user(
        database(),
        staff(),
        form["username"],
        role=choice(Role, "role"),
        served=form.getlist("department"),
        active="active" in form,
        handles_cases="handles_cases" in form,
    )
    flash(_("Saved."))
    return go_to("admin.show_user", username=form["username"])


@blueprint.post("/users/<user_id>/name")
def rename_user(user_id: str) -> Response:
    form = request.form
    user = users.rename_user(database(), staff(), user_id, form["username"], form["name"])
    flash(_("Saved."))
    return go_to("admin.show_user", username=user.username)


@blueprint.get("/users/<user_id>/merge/<kept_id>")
def preview_merge(user_id: str, kept_id: str) -> str:
    plan = merging.plan(database(), staff(), user_id, kept_id)
    return render_template("user_merge.html", plan=plan)


@blueprint.post("/users/<user_id>/merge/<kept_id>")
def merge_users(user_id: str, kept_id: str) -> Response:
    kept = merging.merge(database(), staff(), user_id, kept_id)
    flash(_("The accounts are merged."))
    return go_to("admin.show_user", username=kept.username)


@blueprint.post("/departments")
def add_department() -> Response:
    departments.add(database(), staff(), request.form["name"])
    flash(_("Saved."))
    return go_to("admin.list_users")


@blueprint.post("/departments/name")
def rename_department() -> Response:
    form = request.form
    department_renaming.rename(database(), staff(), form["department"], form["name"])
    flash(_("Saved."))
    return go_to("admin.list_users")


@blueprint.post("/invitation")
def invite() -> Response:
    username, replacing = request.form["username"], request.form.get("replacing", "")
    users.invite(database(), staff(), username, session[SESSION_TOKEN], replacing)
    return go_to("admin.show_link", username=username)


@blueprint.get("/invitation")
def show_link() -> str:
    username = request.args["username"]
    made = users.made_invitation(database(), staff(), username, session[SESSION_TOKEN])
    return render_template("invited.html", invitation=made, link=made and _link(made.token))


@blueprint.post("/invitations.xlsx")
def invite_newcomers() -> Response:
    headings = [_("Name"), _("Username"), _("Department"), _("One-time link")]
    task_id, key = invitations.start(database(), staff(), _("Users"), headings, _link(""))
    session[INVITATIONS_KEY] = key
    return go_to("tasks.show", task_id=task_id)


@blueprint.post("/training")
def learn_corrections() -> Response:
    return go_to("tasks.show", task_id=training.start(database(), staff()))


def _link(token: str) -> str:
    site = url_for_phones() or request.host_url.rstrip("/")
    return site + url_for("pages.entrance.invitation", token=token)
