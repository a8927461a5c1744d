"""What APIFlask cannot infer for /openapi.json: bodies that are JSON or a file, and errors."""

from typing import Any

from apiflask import APIFlask

from kesheng.feedback.limits import COMMENT_LIMITS, MAX_TEXT_CHARACTERS
from kesheng.lectures.limits import LECTURE_LIMITS
from kesheng.lectures.transcripts import DOWNLOADS
from kesheng.web.bodies import CommentFields
from kesheng.web.errors import CODES
from kesheng.web.visitors import PHONE_COOKIE


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _parameter(name: str, place: str, kind: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": place, "schema": {"type": kind}, "description": description}


ERROR = _object(error={"type": "string", "enum": list(CODES.values())}, message={"type": "string"})
COMMENT_BODY = {
    "required": True,
    "description": str(COMMENT_LIMITS),
    "content": {
        "application/json": {
            "schema": _object(
                text={"type": "string", "minLength": 1, "maxLength": MAX_TEXT_CHARACTERS}
            )
        },
        "multipart/form-data": {"schema": _object(audio={"type": "string", "format": "binary"})},
    },
}
LECTURE_BODY = {
    "required": True,
    "description": str(LECTURE_LIMITS),
    "content": {
        "multipart/form-data": {
            "schema": _object(
                audio={"type": "string", "format": "binary"},
                title={"type": "string", "description": "By default, the file's name."},
            )
            | {"required": ["audio"]}
        }
    },
}
SEARCH_WORDS = _parameter("q", "query", "string", "Words, all of which a passage must have.")
PRIVATE = _parameter("private", "query", "boolean", "Show it only to you, the course's teacher.")
SINCE = _parameter("since", "query", "integer", "A revision, to get only what changed after it.")
TRACK = _parameter("track", "query", "integer", "The audio track, from 1. By default, it is found.")
TERM = _parameter("term", "query", "string", "Such as 2026-2027-1. By default, this term.")
DOWNLOAD_TYPES = ("application/json", "application/x-subrip", "text/plain", "text/vtt")
SUBMISSION_PARAMETERS = [
    _parameter("ticket", "query", "string", "The code on a ticket, if the lesson uses them."),
    _parameter("kiosk", "query", "string", "Set by a kiosk's page, whose cookie has the key."),
    _parameter("scan", "query", "string", "The key in the QR code. It is never throttled."),
    *(
        _parameter(name, "query", kind, str(CommentFields.model_fields[name].description))
        for name, kind in (
            ("hold", "boolean"),
            ("audience", "string"),
            ("late", "boolean"),
            ("question", "string"),
        )
    ),
    _parameter(
        "Idempotency-Key", "header", "string", "Random. A retry that repeats it counts once."
    ),
    _parameter(PHONE_COOKIE, "cookie", "string", "Random. Its comments share one vote."),
]


def install(app: APIFlask) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0", HTTP_ERROR_SCHEMA=ERROR, VALIDATION_ERROR_SCHEMA=ERROR
    )
    app.spec_processor(_complete)


def _complete(spec: Any) -> Any:
    submit = spec["paths"]["/api/v1/join/{join_code}/comments"]["post"]
    submit["parameters"] += SUBMISSION_PARAMETERS
    submit["requestBody"] = COMMENT_BODY
    spec["paths"]["/api/v1/analyze"]["post"]["requestBody"] = COMMENT_BODY
    _complete_lectures(spec["paths"])
    return spec


def _complete_lectures(paths: Any) -> None:
    course, lecture = "/api/v1/courses/{course_id}", "/api/v1/lectures/{lecture_id}"
    paths["/api/v1/courses"]["get"]["parameters"] = [TERM]
    paths[f"{course}/lectures"]["post"]["requestBody"] = LECTURE_BODY
    paths[f"{course}/lectures"]["post"]["parameters"] += [PRIVATE, TRACK]
    for searched in (course, lecture):
        paths[f"{searched}/search"]["get"]["parameters"].append(SEARCH_WORDS)
    paths[f"{lecture}/passages"]["get"]["parameters"].append(SINCE)
    download = paths[f"{lecture}/transcript.{{extension}}"]["get"]
    download["responses"]["200"]["content"] = {kind: {} for kind in DOWNLOAD_TYPES}
    for parameter in download["parameters"]:
        if parameter["name"] == "extension":
            parameter["schema"]["enum"] = list(DOWNLOADS)
