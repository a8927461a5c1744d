"""Errors: one JSON shape for programs, and a page or a notice for people."""

import logging
from functools import partial
from urllib.parse import urlsplit

from apiflask import APIFlask, HTTPError
from flask import flash, jsonify, make_response, redirect, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from kesheng import errors
from kesheng.chinese import in_chinese
from kesheng.errors import Message
from kesheng.feedback.limits import COMMENT_LIMITS, MAX_AUDIO_BYTES
from kesheng.lectures.limits import LECTURE_LIMITS
from kesheng.store.database import DatabaseUnavailable, DiskFull
from kesheng.web import lecture_upload
from kesheng.web.language import translated

log = logging.getLogger(__name__)

RETRY_AFTER_S = 10
MAX_NOTICE_CHARACTERS = 400  # a notice travels in a cookie
STATUSES: dict[type[errors.KeshengError], int] = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.BadInput: 422,
    errors.Throttled: 429,
    errors.Unavailable: 503,
}
CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "unreadable",
    429: "too_many_tries",
    500: "server_error",
    503: "unavailable",
}
# The framework's own messages are not in our catalogue, and most would not name the cause.
MESSAGES = {
    400: Message.of("The request is cut short, or its JSON is not valid UTF-8."),
    401: Message.of(
        "Send `Authorization: Bearer TOKEN`, with a token from `kesheng token create`."
    ),
    404: Message.of("There is nothing at this address."),
    405: Message.of("The method is not allowed for the requested URL."),
    413: Message.of("The request is too large. {limits}", limits=COMMENT_LIMITS),
}
# What someone can put right in the form that they came from.
FORM_MISTAKES = (409, 413, 422)


def install(app: APIFlask) -> None:
    app.error_processor(_from_apiflask)
    app.register_error_handler(HTTPException, _from_werkzeug)
    app.register_error_handler(CSRFError, _from_csrf)
    app.register_error_handler(Exception, _from_fault)
    app.register_error_handler(DatabaseUnavailable, _from_database)
    for refusal, status in STATUSES.items():
        app.register_error_handler(refusal, partial(_from_core, status))


def status_of(error: errors.KeshengError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)


def _from_core(status: int, error: errors.KeshengError) -> Response:
    response = _reply(status, error.message)
    if status in (429, 503):
        response.retry_after = getattr(error, "retry_after_s", RETRY_AFTER_S)
    return response


def _from_database(error: DatabaseUnavailable) -> Response:
    log.warning("%s", error)
    if isinstance(error, DiskFull):
        full = errors.Unavailable("The server's disk is full. Tell your IT office, and try again.")
        return _from_core(503, full)
    return _from_core(503, errors.Unavailable("The database is unavailable. Try again shortly."))


def _from_apiflask(error: HTTPError) -> Response:
    if error.detail:
        problems = error.detail["json"].items()
        words = " ".join(f"{field}: {messages[0]}." for field, messages in problems)
        return _reply(422, Message(words))  # pydantic's, which has only English
    return _reply(error.status_code, MESSAGES.get(error.status_code, Message(str(error.message))))


def _from_werkzeug(error: HTTPException) -> Response:
    status = error.code or 500
    if status == 413 and _is_page():
        limit_mb = max(MAX_AUDIO_BYTES, request.max_content_length or 0) // 2**20
        return _reply(status, Message.of("A file may be at most {limit} MB.", limit=limit_mb))
    if status == 413 and lecture_upload.is_under_way():
        return _reply(
            status, Message.of("The request is too large. {limits}", limits=LECTURE_LIMITS)
        )
    response = _reply(status, MESSAGES.get(status, Message(str(error.description))))
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response


def _from_csrf(_error: CSRFError) -> Response:
    return _reply(
        400, Message.of("The form is out of date. Go back, reload the page and try again.")
    )


def _from_fault(error: Exception) -> Response:
    # The route's pattern, because its path may hold a receipt.
    log.error("%s %s failed.", request.method, request.url_rule, exc_info=error)
    return _reply(500, Message.of("The server failed. Its log has the cause."))


def _reply(status: int, message: Message) -> Response:
    is_lost_browser = not request.url_rule and "text/html" in request.accept_mimetypes.values()
    if _is_page() or is_lost_browser:
        return _page(status, translated(message))
    wants_chinese = request.accept_languages.best_match(["en", "zh"]) == "zh"
    words = message.translated(in_chinese) if wants_chinese else str(message)
    return make_response(jsonify(error=CODES.get(status, CODES[400]), message=words), status)


def _is_page() -> bool:
    return (request.blueprint or "").startswith("pages")


def wants_plain_text() -> bool:
    """A page's script asks so when it sends a form, and shows the answer itself."""
    return request.accept_mimetypes.best == "text/plain"


def _page(status: int, message: str) -> Response:
    if wants_plain_text():
        return Response(message, status, mimetype="text/plain")
    from_our_form = (
        request.method == "POST" and urlsplit(request.referrer or "").netloc == request.host
    )
    if from_our_form and status in FORM_MISTAKES:
        flash(message[:MAX_NOTICE_CHARACTERS], "error")
        return redirect(request.referrer, 303)
    return make_response(render_template("error.html", message=message), status)
