"""Every error as one JSON shape: {"error": a fixed code, "message": a sentence}."""

import logging

from apiflask import APIFlask, HTTPError
from flask import Response, jsonify, request
from werkzeug.exceptions import HTTPException

from kesheng.classroom.limits import COMMENT_LIMITS
from kesheng.errors import BadInput, Conflict, KeshengError, NotFound, TooLarge, Unavailable

log = logging.getLogger(__name__)

RETRY_AFTER_S = 10
STATUSES: dict[type[KeshengError], int] = {
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    BadInput: 422,
    Unavailable: 503,
}
CODES = {
    400: "bad_request",
    401: "unauthorized",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "unreadable",
    500: "server_error",
    503: "unavailable",
}
# Where the framework's own message would not name the cause.
MESSAGES = {
    400: "The body is not complete, valid JSON in UTF-8.",
    401: "Send `Authorization: Bearer TOKEN`, with a token from `kesheng token create`.",
    413: f"The request is too large. {COMMENT_LIMITS}",
}


def install(app: APIFlask) -> None:
    app.error_processor(_from_apiflask)
    app.register_error_handler(HTTPException, _from_werkzeug)
    app.register_error_handler(Exception, _from_fault)
    for refusal, status in STATUSES.items():
        app.register_error_handler(refusal, lambda error, status=status: _reply(status, str(error)))


def _from_apiflask(error: HTTPError) -> Response:
    if error.detail:
        problems = error.detail["json"].items()
        return _reply(422, " ".join(f"{field}: {messages[0]}." for field, messages in problems))
    return _reply(error.status_code, MESSAGES.get(error.status_code, str(error.message)))


def _from_werkzeug(error: HTTPException) -> Response:
    status = error.code or 500
    response = _reply(status, MESSAGES.get(status, str(error.description)))
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response


def _from_fault(error: Exception) -> Response:
    # The route's pattern, because its path may hold a receipt.
    log.error("%s %s failed.", request.method, request.url_rule, exc_info=error)
    return _reply(500, "The server failed. Its log has the cause.")


def _reply(status: int, message: str) -> Response:
    response = jsonify(error=CODES.get(status, CODES[400]), message=message)
    response.status_code = status
    if status == 503:
        response.retry_after = RETRY_AFTER_S
    return response
