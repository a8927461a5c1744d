"""A questionnaire on a student's phone."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, flash, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from kesheng.errors import Conflict, Forbidden
from kesheng.feedback import limits
from kesheng.ratings.forms import GRADES, Form
from kesheng.store.survey_schema import PollRow, SurveyRow
from kesheng.surveys import admission, progress, responses
from kesheng.surveys.opening import Days
from kesheng.web import visitors
from kesheng.web.context import database, settings
from kesheng.web.language import translated
from kesheng.web.pages.school_sign_in import on_return, send_to_school

BALLOT = "questionnaire"  # what a student signs in for

blueprint = Blueprint("polls", __name__)
blueprint.add_app_template_filter(Days.of, "survey_days")


@blueprint.app_template_global()
def open_polls(*course_ids: str) -> Sequence[PollRow]:
    return progress.open_polls(database(), course_ids)


@blueprint.get("/q/<poll_id>")
def show(poll_id: str) -> Response:
    visitor, _phone = visitors.with_phone()
    poll, barrier, sent = responses.visit(database(), settings(), poll_id, visitor)
    page = students_page(
        poll.survey,
        poll=poll,
        barrier=barrier,
        sent=sent and sent.model_dump(),
        ticket=visitor.ticket_to(poll),
    )
    return visitors.remember_at_poll(make_response(page), poll_id, visitor)


@blueprint.get("/q/<poll_id>/sign-in")
def sign_in(poll_id: str) -> Response:
    """The provider is not told which course this is for."""
    (visitor, _phone), back = visitors.with_phone(), path_of(poll_id)
    barrier = responses.visit(database(), settings(), poll_id, visitor).barrier
    if not (barrier is admission.Barrier.SIGN_IN and settings().has_school_sign_in):
        return redirect(back, 303)
    away = send_to_school(BALLOT, {"poll_id": poll_id}, back=back, afresh="afresh" in request.args)
    return visitors.remember_at_poll(away, poll_id, visitor)


@on_return(BALLOT)
def _take_ballot(student_number: str, kept: dict[str, str]) -> Response:
    (visitor, phone), poll_id = visitors.with_phone(), kept["poll_id"]
    try:
        ballot = admission.take_ballot(database(), poll_id, student_number, phone)
        visitor = replace(visitor, ballot=ballot)
    except (Conflict, Forbidden) as refusal:
        flash(translated(refusal.message), "error")
    return visitors.remember_at_poll(redirect(path_of(poll_id), 303), poll_id, visitor)


def path_of(poll_id: str, ticket: str | None = None) -> str:
    return url_for("pages.polls.show", poll_id=poll_id, ticket=ticket)


def students_page(survey: SurveyRow, **visit: object) -> str:
    """Without a poll, it is the office's preview."""
    stated = {"limits": limits, "settings": settings(), "grades": GRADES}
    form = Form(**survey.form)
    return render_template("surveys/student.html", survey=survey, form=form, **stated, **visit)
