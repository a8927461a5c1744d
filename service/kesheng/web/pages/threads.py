"""Appeals and follow-ups: opening one, and its record."""

from flask import Blueprint, flash, make_response, render_template, request
from werkzeug import Response

from kesheng.errors import BadInput, Conflict
from kesheng.store.thread_schema import Party, Step, ThreadKind
from kesheng.teaching import thread_lists, thread_opening, threads
from kesheng.teaching.improvement import MIN_DAYS
from kesheng.teaching.thread_lists import Thread
from kesheng.web import thread_words
from kesheng.web.context import aspects, database, staff
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import choice, go_to

blueprint = Blueprint("threads", __name__)

for words in (
    *(thread_words.thread_kind, thread_words.thread_state, thread_words.thread_subject),
    *(thread_words.thread_figure, thread_words.thread_verdict),
):
    blueprint.add_app_template_filter(words)


@blueprint.app_template_global()
def threads_awaiting(party: str) -> list[Thread]:
    return thread_lists.awaiting(database(), staff(), Party(party))


@blueprint.app_template_global()
def threads_to_review() -> int:
    return thread_lists.count_for_office(database(), staff())


@blueprint.route("/courses/<course_id>/appeal", methods=["GET", "POST"])
def appeal(course_id: str) -> Response:
    return _opening(course_id, ThreadKind.APPEAL)


@blueprint.route("/courses/<course_id>/follow-up", methods=["GET", "POST"])
def raise_point(course_id: str) -> Response:
    return _opening(course_id, ThreadKind.FOLLOW_UP)


@blueprint.get("/threads/<thread_id>")
def show(thread_id: str) -> str:
    return render_template(
        "threads/record.html",
        record=thread_lists.read_record(database(), staff(), thread_id),
        max_characters=threads.MAX_CHARACTERS,
        min_days=MIN_DAYS,
    )


@blueprint.post("/threads/<thread_id>")
def reply(thread_id: str) -> Response:
    try:
        step, text = choice(Step, "step"), request.form.get("text", "")
        threads.reply(database(), staff(), thread_id, step, text)
    except (BadInput, Conflict) as mistake:
        flash(translated(mistake.message), "error")
        return make_response(show(thread_id), 422)
    flash(_("Saved."))
    return go_to("threads.show", thread_id=thread_id)


def _opening(course_id: str, kind: ThreadKind) -> Response:
    offered = thread_opening.choices(database(), aspects(), staff(), course_id, kind)
    if is_sent := request.method == "POST":
        typed = request.form.get("about", ""), request.form.get("text", "")
        try:
            thread_id = thread_opening.open_thread(database(), staff(), offered, kind, *typed)
            return go_to("threads.show", thread_id=thread_id)
        except (BadInput, Conflict) as mistake:
            flash(translated(mistake.message), "error")
    page = render_template(
        "threads/opening.html",
        offered=offered,
        is_appeal=kind is ThreadKind.APPEAL,
        max_characters=threads.MAX_CHARACTERS,
        min_days=MIN_DAYS,
    )
    return make_response(page, 422 if is_sent else 200)
