"""A teacher's courses, and one course over its lessons."""

from flask import Blueprint, flash, make_response, render_template, request
from werkzeug import Response

from kesheng import reports
from kesheng.analyses.open_answers import read_open_answers
from kesheng.cases import handlers
from kesheng.courses import catalogue, corrections, parts, terms
from kesheng.errors import BadInput
from kesheng.feedback import lessons
from kesheng.store.schema import random_id
from kesheng.store.thread_schema import ThreadKind
from kesheng.tables.writing import csv_bytes, workbook_bytes
from kesheng.teaching import course_ratings, course_report, lesson_report, thread_lists, threads
from kesheng.teaching.course_evidence import Evidence, evidence_of
from kesheng.teaching.course_report import CourseReport
from kesheng.web import exports
from kesheng.web.context import aspects, database, settings, staff
from kesheng.web.downloads import download
from kesheng.web.language import _, translated
from kesheng.web.pages.replies import go_to, optional_number
from kesheng.web.pages.terms import chosen_term

blueprint = Blueprint("courses", __name__, url_prefix="/courses")


@blueprint.get("")
def own() -> str:
    words, page = request.args.get("q", ""), request.args.get("page", 1, type=int)
    return render_template(
        "courses.html",
        own=course_report.own_courses(database(), staff(), chosen_term(), words, page),
        words=words,
        form_key=random_id(),
        has_reviewers=handlers.would_be_read(database(), staff()),
    )


@blueprint.post("")
def add_and_start() -> Response:
    name, section, key = (request.form.get(field, "") for field in ("name", "section", "key"))
    try:
        size = optional_number("class_size")
        course_id = catalogue.add_course(
            database(), staff(), name, section, size, key or random_id()
        )
    except catalogue.NameInUse as doubt:
        titles = catalogue.titles_of(doubt.courses)
        return make_response(render_template("course_in_use.html", doubt=doubt, titles=titles), 409)
    except BadInput as mistake:
        flash(translated(mistake.message), "error")
        return make_response(own(), 422)
    return start(course_id)


@blueprint.post("/<course_id>/lessons")
def start(course_id: str) -> Response:
    title, with_tickets = request.form.get("title", ""), "tickets" in request.form
    lesson = lessons.open_lesson(
        database(),
        settings(),
        staff(),
        course_id,
        title,
        with_tickets=with_tickets,
        is_trial="trial" in request.form,
        is_projected=True,
    )
    return go_to("lessons.tickets" if with_tickets else "lessons.projector", lesson_id=lesson.id)


@blueprint.get("/<course_id>")
def show(course_id: str) -> str:
    report = course_report.course_report(database(), staff(), course_id)
    pool = lesson_report.read_pool(database(), aspects(), staff(), course_id)
    return render_template(
        "course.html",
        **_evidence(report)._asdict(),
        pool=pool,
        open_answers=read_open_answers(database(), staff(), course_id),
        threads=thread_lists.of_course(database(), staff(), course_id),
        may_appeal=threads.may_open(staff(), report.course, ThreadKind.APPEAL),
        may_raise=threads.may_open(staff(), report.course, ThreadKind.FOLLOW_UP),
        partners=parts.read_partners(database(), report.course),
        no_lessons=parts.why_no_lessons(report.course, terms.read_current_term(database())),
        may_resize=catalogue.may_resize(staff(), report.course),
        may_correct=corrections.may_correct(staff(), report.course),
    )


@blueprint.get("/<course_id>/ratings")
def standing(course_id: str) -> str:
    return render_template(
        "analyses/standing.html",
        report=reports.html_fragment(course_ratings.standing(database(), staff(), course_id)),
        open_answers=read_open_answers(database(), staff(), course_id),
        course=catalogue.find_course(database(), staff(), course_id),
    )


@blueprint.get("/<course_id>/ratings.<any(html, xlsx):extension>")
def download_standing(course_id: str, extension: str) -> Response:
    report = course_ratings.export_standing(database(), staff(), course_id)
    render = reports.html_file if extension == "html" else reports.workbook
    return download(render(report), f"{report.title}.{extension}")


@blueprint.post("/<course_id>/size")
def set_class_size(course_id: str) -> Response:
    catalogue.set_class_size(database(), staff(), course_id, optional_number("class_size"))
    flash(_("Saved."))
    return go_to("courses.show", course_id=course_id)


@blueprint.get("/<course_id>/report")
def printable_report(course_id: str) -> str:
    report, texts = course_report.export_course(database(), aspects(), staff(), course_id)
    return render_template(
        "course_report.html", **_evidence(report).to_pass_on()._asdict(), texts=texts
    )


@blueprint.get("/<course_id>/course.xlsx")
def workbook(course_id: str) -> Response:
    report, texts = course_report.export_course(database(), aspects(), staff(), course_id)
    evidence = _evidence(report).to_pass_on()
    sheets = {
        _("The whole course"): exports.course_sheet(evidence),
        _("Advice"): exports.advice_sheet(evidence),
        _("Lessons"): exports.lessons_sheet(report),
        _("Aspects"): exports.aspects_sheet(report),
        _("Main points"): exports.digest_sheet(texts),
        _("Comments"): exports.comments_sheet(texts),
    }
    if any((asked := course_report.export_answers(database(), staff(), course_id)).values()):
        sheets[_("The teacher's questions")] = exports.answers_sheet(asked)
    return download(workbook_bytes(sheets), f"{report.course.title}.xlsx")


@blueprint.get("/<course_id>/lessons.csv")
def lessons_csv(course_id: str) -> Response:
    report, _texts = course_report.export_course(database(), aspects(), staff(), course_id)
    name = f"{report.course.title} {_('Lessons')}.csv"
    return download(csv_bytes(exports.lessons_sheet(report)), name)


@blueprint.get("/<course_id>/comments.csv")
def comments_csv(course_id: str) -> Response:
    report, texts = course_report.export_course(database(), aspects(), staff(), course_id)
    name = f"{report.course.title} {_('Comments')}.csv"
    return download(csv_bytes(exports.comments_sheet(texts)), name)


def _evidence(report: CourseReport) -> Evidence:
    return evidence_of(database(), aspects(), staff(), report)
