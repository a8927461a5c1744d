"""Small helpers that templates and sheets share."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime

import segno
from flask import Flask
from markupsafe import Markup
from pydantic import BaseModel

from kesheng.classroom.codes import CODE_LENGTH
from kesheng.classroom.lectures.transcripts import marked
from kesheng.opinion.scale import Grade
from kesheng.speech.export import clock
from kesheng.web.context import campus, staff_by_cookie
from kesheng.web.errors import for_the_page
from kesheng.web.language import _, language

GRADES_IN_ENGLISH = {
    "优秀": "Excellent",
    "良好": "Good",
    "中等": "Fair",
    "及格": "Pass",
    "不及格": "Fail",
}


def install(app: Flask) -> None:
    helpers: Iterable[Callable[..., object]] = (
        *(aspect_label, clock, for_the_page, grade_name, in_language, local_date, marked),
        *(percent, qr_code, spaced, without_options),
    )
    for helper in helpers:
        app.add_template_filter(helper)
    app.add_template_global(staff_by_cookie, "signed_in")
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True


def aspect_label(key: str) -> str:
    """An old lesson may have an aspect that the school has since removed."""
    aspect = campus().reader().aspects.get(key)
    return in_language(aspect, "label") if aspect else key


def grade_name(grade: Grade | None) -> str | None:
    return grade and _(GRADES_IN_ENGLISH[grade])


def in_language(document: BaseModel, field: str) -> str:
    return str(getattr(document, field if language() == "zh" else f"{field}_en"))


def local_date(moment: datetime) -> date:
    return moment.astimezone().date()


def percent(share: float | None) -> str:
    return "—" if share is None else f"{share:.0%}"


def qr_code(url: str) -> Markup:
    return Markup(segno.make_qr(url, error="m").svg_inline(omitsize=True, svgclass="qr", border=3))


def spaced(code: str) -> str:
    return f"{code[: CODE_LENGTH // 2]} {code[CODE_LENGTH // 2 :]}"


def without_options(message: str) -> str:
    """The core's English names a command's options. A page has settings in their place."""
    return re.sub(r"(?<!\S)--([a-z][a-z-]+)", r"the “\1” setting", message)
