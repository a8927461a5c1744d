"""What several pages do alike with forms and files."""

import re
from enum import StrEnum
from typing import IO, TypeVar

from flask import flash, make_response, redirect, request, url_for
from werkzeug import Response

from kesheng.accounts.school import School
from kesheng.errors import BadInput, Message
from kesheng.web.downloads import file_name
from kesheng.web.language import _, translated

Choice = TypeVar("Choice", bound=StrEnum)


def go_to(endpoint: str, **values: str) -> Response:
    return redirect(url_for(f"pages.{endpoint}", **values), 303)  # type: ignore[arg-type]


def fragment(html: str) -> Response:
    """Send part of a page that is polled, but only if it has changed."""
    response = make_response(html)
    response.add_etag()
    return response.make_conditional(request)


def flash_test(failure: Message | None) -> None:
    if failure:
        flash(translated(Message.of("The test was not sent. {cause}", cause=failure)), "error")
    else:
        flash(_("The service took the test. Check that it has arrived."))


def choice(choices: type[Choice], field: str) -> Choice:
    if request.form.get(field) not in list(choices):
        raise BadInput("Choose one of the options.")
    return choices(request.form[field])


def optional_number(field: str) -> int | None:
    typed = request.form.get(field, "").strip()
    if typed and not re.fullmatch(r"\d{1,9}", typed):
        raise BadInput("{typed} is not a whole number.", typed=typed)
    return int(typed) if typed else None


def typed_school() -> School:
    form = request.form
    return School(name=form.get("school_name", ""), contact=form.get("school_contact", ""))


def uploaded_file() -> tuple[str, IO[bytes]]:
    """Return the form's file, with a name that is safe to store and to save under."""
    upload = request.files.get("file")
    if not upload or not upload.filename:
        raise BadInput("Choose a file.")
    return file_name(upload.filename), upload.stream
