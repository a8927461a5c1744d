"""A report as HTML: a file that needs nothing else, or a fragment for one of the server's pages."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kesheng.reports.document import Report

STYLESHEET = Path(__file__).with_name("report.css")

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["kind"] = lambda block: type(block).__name__.lower()


def html_file(report: Report) -> bytes:
    """Render a report as the bytes of an HTML file that needs nothing else."""
    stylesheet = Markup(STYLESHEET.read_text(encoding="utf-8"))
    page = _templates.get_template("file.html").render(report=report, stylesheet=stylesheet)
    return page.encode("utf-8")


def html_fragment(report: Report) -> Markup:
    """Render the sections, with no script or inline style. A page adds a title and `STYLESHEET`."""
    return Markup(_templates.get_template("sections.html").render(report=report))
