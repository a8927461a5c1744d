"""A term's report, as a page to print and as one file to pass on."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from kesheng import reports
from kesheng.accounts.school import read_school
from kesheng.teaching.term_report import TermReport, office_report, own_report
from kesheng.web.context import database, staff
from kesheng.web.downloads import download
from kesheng.web.language import _
from kesheng.web.pages.office import chosen_scope
from kesheng.web.pages.terms import chosen_term
from kesheng.web.term_document import term_document

blueprint = Blueprint("term_reports", __name__)


@blueprint.get("/office/term-report")
def of_office() -> str | Response:
    return _reply(office_report(database(), chosen_scope()))


@blueprint.get("/term-report")
def own() -> str | Response:
    return _reply(own_report(database(), staff(), chosen_term()))


def _reply(report: TermReport) -> str | Response:
    document = term_document(report, read_school(database()).name)
    if "download" in request.args:
        name = f"{report.name} {report.term.name} {_('Term report')}.html"
        return download(reports.html_file(document), name)
    sections = reports.html_fragment(document)
    return render_template(
        "term_report.html", document=document, sections=sections, term=report.term.name
    )
