"""Supervisors' observations: finding a course, the form and the notes, and reading a shared one."""

from flask import Blueprint, flash, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from kesheng.courses.rules import may_set_rules
from kesheng.errors import BadInput
from kesheng.observations import form, notes, reading, writing
from kesheng.paging import paged
from kesheng.store.schema import random_id
from kesheng.web.context import database, staff
from kesheng.web.errors import wants_plain_text
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to
from kesheng.web.pages.terms import chosen_term

PER_PAGE = 30

blueprint = Blueprint("observations", __name__)
blueprint.add_app_template_global(random_id, "new_key")
blueprint.add_app_template_filter(notes.elapsed_s)


@blueprint.app_template_global()
def observations_of_course(course_id: str) -> list[reading.Observation]:
    return reading.of_course(database(), staff(), course_id)


@blueprint.app_template_global()
def observations_of_lecture(lecture_id: str) -> list[reading.Observation]:
    return reading.of_lecture(database(), staff(), lecture_id)


@blueprint.app_template_global()
def unread_observations() -> list[reading.Observation]:
    return reading.unread(database(), staff())


@blueprint.app_template_global()
def is_observed() -> bool:
    return reading.is_observed(database(), staff())


@blueprint.get("/observations")
def listing() -> str:
    words = request.args.get("q", "").strip()
    term = reading.of_term(database(), staff(), chosen_term(), words)
    number = request.args.get("page", 1, type=int)
    # A supervisor has few observations and many courses, and the office has only observations.
    rows, page = paged(
        term.courses if staff().is_supervisor else term.observations, number, PER_PAGE
    )
    return render_template(
        "observations/listing.html",
        term=term,
        words=words,
        rows=rows,
        page=page,
        may_edit_form=may_set_rules(staff()),
    )


@blueprint.post("/courses/<course_id>/observations")
def begin(course_id: str) -> Response:
    lecture_id = request.form.get("lecture_id", "")
    observation_id = writing.begin(database(), staff(), course_id, _key(), lecture_id)
    if lecture_id:
        return go_to("lectures.show", lecture_id=lecture_id)
    return go_to("observations.edit", observation_id=observation_id)


@blueprint.get("/observations/<observation_id>")
def show(observation_id: str) -> str:
    opened = reading.open_observation(database(), staff(), observation_id)
    return render_template("observations/record.html", **opened._asdict())


@blueprint.get("/observations/<observation_id>/edit")
def edit(observation_id: str) -> Response | str:
    opened = reading.open_observation(database(), staff(), observation_id)
    if not opened.observation.may_edit:
        return go_to("observations.show", observation_id=observation_id)
    return render_template("observations/edit.html", **opened._asdict())


@blueprint.post("/observations/<observation_id>/edit")
def save(observation_id: str) -> Response | str:
    typed, is_correction = request.form, "correction" in request.form
    writing.fill_in(database(), staff(), observation_id, typed, is_correction=is_correction)
    if wants_plain_text():
        return _("Draft saved.")
    if "share" in typed:
        writing.share(database(), staff(), observation_id)
        flash(_("Shared. The teacher is told on “My courses”."))
    return go_to("observations.show", observation_id=observation_id)


@blueprint.post("/observations/<observation_id>/clock")
def set_clock(observation_id: str) -> Response:
    notes.set_clock(database(), staff(), observation_id, request.form.get("time", ""))
    return go_to("observations.edit", observation_id=observation_id)


@blueprint.post("/observations/<observation_id>/notes")
def save_note(observation_id: str) -> Response | str:
    typed, is_correction = request.form, "correction" in request.form
    time, text = typed.get("time", ""), "" if "remove" in typed else typed.get("text", "")
    asker = database(), staff(), observation_id
    if "note_id" in typed:
        note = typed["note_id"], time, text
        notes.change(*asker, *note, moves_all="all" in typed, is_correction=is_correction)
    else:
        notes.add(*asker, time, text, _key(), is_correction=is_correction)
    if wants_plain_text():
        opened = reading.open_observation(*asker)
        return render_template("observations/notes_live.html", observation=opened.observation)
    return redirect(url_for(".edit", observation_id=observation_id, _anchor="notes"), 303)


@blueprint.post("/observations/<observation_id>/take-back")
def take_back(observation_id: str) -> Response:
    observation = writing.take_back(database(), staff(), observation_id)
    flash(_("Taken back. Only its author sees it now."))
    if observation.is_own:
        return go_to("observations.edit", observation_id=observation_id)
    return go_to("observations.listing")


@blueprint.post("/observations/<observation_id>/delete")
def delete(observation_id: str) -> Response:
    writing.delete_draft(database(), staff(), observation_id)
    return go_to("observations.listing")


@blueprint.get("/office/observation-form")
def school_form() -> str:
    form.require_may_edit(staff())
    typed = request.form or form.as_typed(form.read_form(database()))
    return render_template("observations/form.html", typed=typed)


@blueprint.post("/office/observation-form")
def save_school_form() -> Response:
    form.require_may_edit(staff())
    typed = (request.form.get(name, "") for name in ("levels", "items", "questions"))
    try:
        edited = form.ObservationForm() if "default" in request.form else form.parse_form(*typed)
    except BadInput as mistake:
        flash(translated(mistake.message), "error")
        return make_response(school_form(), 422)
    form.save_form(database(), staff(), edited)
    flash(_("Saved."))
    return go_to("observations.school_form")


def _key() -> str:
    return request.form.get("key") or random_id()
