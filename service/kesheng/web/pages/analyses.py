"""Uploaded questionnaires and learning records: the office's, and each teacher's own."""

from pathlib import PurePath

from flask import Blueprint, flash, render_template, request, send_file
from markupsafe import Markup
from werkzeug import Response

from kesheng import reports
from kesheng.analyses import library, published, sharing
from kesheng.analyses.choices import Choices
from kesheng.analyses.work import Part
from kesheng.courses import catalogue
from kesheng.courses.matching import Answers
from kesheng.store.analysis_schema import Kind
from kesheng.web.context import (
    database,
    staff,
    staff_by_cookie,
)
from kesheng.web.downloads import download
from kesheng.web.language import _
from kesheng.web.pages.replies import fragment, go_to, uploaded_file
from kesheng.web.pages.terms import chosen_term

blueprint = Blueprint("analyses", __name__)

_KIND = f"<any({', '.join(Kind)}):kind>"


def allow_large_files() -> None:
    """Only the office has a whole school's file. Call this before the CSRF check reads it."""
    asking = request.endpoint == "pages.analyses.upload" and staff_by_cookie()
    if asking and asking.is_office:
        request.max_content_length = library.MAX_OFFICE_FILE_BYTES


@blueprint.get("/report.css")
def stylesheet() -> Response:
    return send_file(reports.STYLESHEET, mimetype="text/css")


@blueprint.get("/analyses")
def of_office() -> str:
    return render_template(
        "analyses/office.html",
        entries=library.entries(database(), staff(), None),
        max_mb=library.MAX_OFFICE_FILE_BYTES // 2**20,
    )


@blueprint.get("/office/questionnaires")
def by_department() -> str:
    department = request.args.get("department", "")
    found = published.published(database(), staff(), chosen_term(), department)
    return render_template(
        "analyses/published.html",
        published=found,
        department=department,
        report=reports.html_fragment(found.report),
    )


@blueprint.get("/office/questionnaires.<any(html, xlsx):extension>")
def download_published(extension: str) -> Response:
    department = request.args.get("department", "")
    report = published.export_published(database(), staff(), chosen_term(), department)
    render = reports.html_file if extension == "html" else reports.workbook
    return download(render(report), f"{report.title}.{extension}")


@blueprint.get("/courses/<course_id>/analyses")
def of_course(course_id: str) -> str:
    return render_template(
        "analyses/course.html",
        entries=library.entries(database(), staff(), course_id),
        course=catalogue.find_course(database(), staff(), course_id),
        models=library.models_for(database(), staff(), course_id),
    )


@blueprint.post(f"/analyses/{_KIND}")
@blueprint.post(f"/courses/<course_id>/analyses/{_KIND}")
def upload(kind: str, course_id: str | None = None) -> Response:
    library.check_uploader(database(), staff(), course_id)
    if "example" in request.form:
        return _show(library.try_example(database(), staff(), Kind(kind), course_id))
    name, file = uploaded_file()
    choices, model_id = Choices().revised(request.form), request.form.get("model", "")
    order = library.Order(Kind(kind), course_id, choices, model_id)
    return _show(library.upload(database(), staff(), order, name, file))


@blueprint.get("/analyses/<analysis_id>")
def show(analysis_id: str) -> str:
    entry = library.entry(database(), staff(), analysis_id)
    report = (
        library.read_part(database(), staff(), analysis_id, Part.PAGE) if entry.has_report else b""
    )
    return render_template("analyses/analysis.html", entry=entry, report=_as_html(report))


@blueprint.get("/analyses/<analysis_id>/live")
def progress_update(analysis_id: str) -> Response:
    entry = library.entry(database(), staff(), analysis_id)
    return fragment(render_template("analyses/progress.html", entry=entry))


@blueprint.post("/analyses/<analysis_id>/answer")
def answer(analysis_id: str) -> Response:
    library.answer(database(), staff(), analysis_id, request.form.getlist("answer"))
    return _show(analysis_id)


@blueprint.post("/analyses/<analysis_id>/reading")
def read_again(analysis_id: str) -> Response:
    revision = request.args.get("revision", type=int)
    library.read_again(database(), staff(), analysis_id, revision, request.form)
    return _show(analysis_id)


@blueprint.get("/analyses/<analysis_id>/report.<any(html, xlsx):extension>")
def download_report(analysis_id: str, extension: str) -> Response:
    row = library.entry(database(), staff(), analysis_id).row
    content = library.export_part(database(), staff(), analysis_id, Part(f"report.{extension}"))
    return download(content, f"{PurePath(row.file_name).stem} {_(row.kind)}.{extension}")


@blueprint.get("/analyses/<analysis_id>/sheets")
def sheets(analysis_id: str) -> str:
    is_everyone = "everyone" in request.args
    part = Part.SHEETS if is_everyone else Part.SHEETS_AT_RISK
    return render_template(
        "analyses/sheets.html",
        sheets=_as_html(library.export_part(database(), staff(), analysis_id, part)),
        entry=library.entry(database(), staff(), analysis_id),
        is_everyone=is_everyone,
    )


@blueprint.get("/analyses/<analysis_id>/publishing")
def plan(analysis_id: str) -> str:
    answers = Answers.of(request.args) if request.args else None
    planned = sharing.plan(database(), staff(), analysis_id, answers)
    return render_template("analyses/publishing.html", plan=planned)


@blueprint.post("/analyses/<analysis_id>/publishing")
def publish(analysis_id: str) -> Response | str:
    answers = Answers.of(request.form)
    planned = sharing.plan(database(), staff(), analysis_id, answers)
    if "match" in request.form or not planned.matched:
        return render_template("analyses/publishing.html", plan=planned)
    sharing.publish(database(), staff(), analysis_id, answers, request.form.getlist("superseded"))
    flash(_("Published. Teachers find the results on their course pages."))
    return _show(analysis_id)


@blueprint.post("/analyses/<analysis_id>/offer")
def offer_model(analysis_id: str) -> Response:
    sharing.offer_model(database(), staff(), analysis_id)
    return _show(analysis_id)


@blueprint.post("/analyses/<analysis_id>/withdraw")
def withdraw(analysis_id: str) -> Response:
    sharing.withdraw(database(), staff(), analysis_id)
    flash(_("Teachers no longer have it."))
    return go_to("analyses.of_office")


@blueprint.post("/analyses/<analysis_id>/delete")
def delete(analysis_id: str) -> Response:
    if course_id := library.delete(database(), staff(), analysis_id):
        return go_to("analyses.of_course", course_id=course_id)
    return go_to("analyses.of_office")


def _show(analysis_id: str) -> Response:
    return go_to("analyses.show", analysis_id=analysis_id)


def _as_html(stored: bytes) -> Markup:
    """`reports.html_fragment` escaped the file's text when it made this."""
    return Markup(stored.decode("utf-8"))
