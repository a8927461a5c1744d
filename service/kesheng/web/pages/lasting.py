"""Where a class's lasting code takes a student: to the open lesson, or to wait for one."""

from flask import Blueprint, make_response, redirect, render_template, request
from werkzeug import Response

from kesheng.courses.terms import read_current_term
from kesheng.errors import NotFound
from kesheng.schedules import lasting, scheduled
from kesheng.web import visitors
from kesheng.web.context import address, database, settings, throttle
from kesheng.web.language import translated

blueprint = Blueprint("lasting", __name__, url_prefix="/c")


@blueprint.context_processor
def _stated_terms() -> dict[str, object]:
    return {"settings": settings()}


@blueprint.errorhandler(NotFound)
def _ask_for_another_code(error: NotFound) -> Response:
    page = render_template("student/enter_code.html", mistake=translated(error.message))
    return make_response(page, 404)


@blueprint.get("/<lasting_code>")
def enter(lasting_code: str) -> Response | str:
    code = lasting.join(database(), throttle(), lasting_code, address(), request.args.get("scan"))
    found = lasting.destination_of(database(), code.code)
    if found.lesson:
        return redirect(visitors.join_path(found.lesson), 303)
    return render_template(
        "student/waiting.html",
        code=code,
        course=found.courses[0],
        course_ids=[course.id for course in found.courses],
        is_over=found.is_over_in(read_current_term(database())),
        next_opening=scheduled.next_opening(database(), found.courses),
        stage=_stage(found),
        trial_path=found.trial and visitors.join_path(found.trial),
    )


@blueprint.get("/<lasting_code>/live")
def update(lasting_code: str) -> str:
    code = lasting.join(database(), throttle(), lasting_code, address(), request.args.get("scan"))
    return _stage(lasting.destination_of(database(), code.code))


def _stage(found: lasting.Destination) -> str:
    return "open" if found.lesson else "trial" if found.trial else "none"
