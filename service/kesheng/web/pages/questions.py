"""A teacher's questions: asking them, and putting the counts on the projector."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng.errors import NotFound
from kesheng.feedback import asking, lessons
from kesheng.feedback.questions import Asked, typed_choices
from kesheng.store.question_schema import QuestionKind
from kesheng.teaching.question_results import read_results
from kesheng.web.context import database, reader, staff
from kesheng.web.pages.replies import choice, fragment, go_to

blueprint = Blueprint("questions", __name__, url_prefix="/lessons/<lesson_id>/questions")


@blueprint.post("")
def ask(lesson_id: str) -> Response:
    form, kind = request.form, choice(QuestionKind, "kind")
    is_typed = kind in (QuestionKind.CHOICE, QuestionKind.SCALE) and "choices" in form
    choices = typed_choices(form["choices"]) if is_typed else tuple(form.getlist("choice"))
    asking.ask(database(), staff(), lesson_id, Asked(form.get("text", ""), kind, choices))
    return _back(lesson_id)


@blueprint.post("/<question_id>/repeat")
def repeat(lesson_id: str, question_id: str) -> Response:
    repeats = "repeats" in request.form
    asking.set_repeating(database(), staff(), lesson_id, question_id, repeats=repeats)
    return _back(lesson_id)


@blueprint.post("/<question_id>/remove")
def remove(lesson_id: str, question_id: str) -> Response:
    asking.remove(database(), staff(), lesson_id, question_id)
    return _back(lesson_id)


@blueprint.get("/<question_id>/slide")
def slide(lesson_id: str, question_id: str) -> str:
    return _slide("questions/slide.html", lesson_id, question_id)


@blueprint.get("/<question_id>/slide/live")
def slide_update(lesson_id: str, question_id: str) -> Response:
    return fragment(_slide("questions/slide_live.html", lesson_id, question_id))


def _slide(template: str, lesson_id: str, question_id: str) -> str:
    lesson = lessons.lesson_to_run(database(), staff(), lesson_id)
    questions = read_results(database(), reader(), staff(), lesson_id)
    if not (question := next((each for each in questions if each.id == question_id), None)):
        raise NotFound("This lesson has no question with this id.")
    return render_template(template, lesson=lesson, question=question, questions=questions)


def _back(lesson_id: str) -> Response:
    if "projecting" in request.args:
        return go_to("lessons.projector", lesson_id=lesson_id)
    return go_to("lessons.dashboard", lesson_id=lesson_id, _anchor="questions")
