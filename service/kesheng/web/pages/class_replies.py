"""A teacher's replies to the class: writing them, and their slide."""

from math import ceil

from flask import Blueprint, flash, render_template, request
from werkzeug import Response

from kesheng.courses.catalogue import find_course
from kesheng.feedback import lessons, replies
from kesheng.opinion.topics import FAULTS, QUESTIONS
from kesheng.store.schema import CourseRow, LessonRow
from kesheng.teaching import promises, replying
from kesheng.web.context import aspects, database, staff
from kesheng.web.language import _, in_language
from kesheng.web.pages.replies import go_to

LINES_ON_A_SLIDE = 8
_HEARD_CHARACTERS_A_LINE, _ANSWER_CHARACTERS_A_LINE = 9, 20  # see .slide in staff.css

blueprint = Blueprint("class_replies", __name__)
blueprint.record_once(lambda state: state.app.jinja_env.globals.update(replying=replying))


@blueprint.app_template_global()
def replies_due(course: CourseRow, lesson: LessonRow | None = None) -> list[replies.Reply]:
    return replies.due(database(), course.id, lesson)


@blueprint.app_template_global()
def replies_of(course: CourseRow, lesson: LessonRow | None) -> list[promises.Replied]:
    if lesson:
        return promises.of_lesson(database(), staff(), lesson)
    return promises.of_course(database(), staff(), course.id)


@blueprint.app_template_global()
def points_to_follow(chosen: str = "") -> dict[str, str]:
    """Label the aspects by their keys, after the point that a reply is about."""
    known = {**FAULTS, **QUESTIONS, **aspects()}
    return {key: in_language(known[key], "label") for key in (chosen, *aspects()) if key in known}


@blueprint.app_template_filter()
def slides(listed: list[replies.Reply]) -> list[list[replies.Reply]]:
    """Share them out, since the type stays large enough for the back row however many there are."""
    made: list[list[replies.Reply]] = []
    for reply in listed:
        if made and sum(map(_lines, [*made[-1], reply])) <= LINES_ON_A_SLIDE:
            made[-1].append(reply)
        else:
            made.append([reply])
    return made


@blueprint.post("/courses/<course_id>/replies")
def write(course_id: str) -> Response:
    lesson_id = request.args.get("lesson") or None
    row = replying.reply(database(), aspects(), staff(), course_id, lesson_id, _typed())
    flash(_("The class will see it on their receipts, and in the next lesson."))
    return _back_to(row.course_id)


@blueprint.post("/replies/<reply_id>")
def edit(reply_id: str) -> Response:
    row = replying.edit(database(), aspects(), staff(), reply_id, _typed())
    flash(_("Saved."))
    return _back_to(row.course_id)


@blueprint.post("/courses/<course_id>/replies/<reply_id>/delete")
def take_back(course_id: str, reply_id: str) -> Response:
    replying.take_back(database(), staff(), course_id, reply_id)
    flash(_("The reply is taken back."))
    return _back_to(course_id)


@blueprint.get("/courses/<course_id>/replies/slide")
def slide(course_id: str) -> str:
    """With a lesson, it is that lesson's slide, and leads back to its QR code."""
    course = find_course(database(), staff(), course_id)
    lesson_id = request.args.get("lesson")
    lesson = lessons.lesson_to_run(database(), staff(), lesson_id) if lesson_id else None
    return render_template("replies/slide.html", course=course, lesson=lesson)


def _lines(reply: replies.Reply) -> float:
    answer = sum(ceil(len(each) / _ANSWER_CHARACTERS_A_LINE) for each in (reply.text, reply.change))
    return max(ceil(len(reply.heard) / _HEARD_CHARACTERS_A_LINE), answer) + 0.5  # with its rule


def _typed() -> replying.Words:
    typed = {name: request.form.get(name, "") for name in ("heard", "text", "change", "point")}
    return replying.Words(**typed, asks="asks" in request.form)


def _back_to(course_id: str) -> Response:
    if lesson_id := request.args.get("lesson"):
        return go_to("lessons.dashboard", lesson_id=lesson_id, _anchor="replies")
    return go_to("courses.show", course_id=course_id, _anchor="replies")
