"""Request bodies: their shapes, and their limits, which hold while they are read."""

from datetime import datetime
from typing import Annotated, Literal

from flask import request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge

from kesheng.classroom.limits import MAX_AUDIO_BYTES, MAX_CLASS_SIZE, MAX_NAME_CHARACTERS
from kesheng.errors import BadInput

# Room for the longest text with every character escaped, or for a form's boundaries and fields.
MAX_PLAIN_BODY_BYTES = 64 * 2**10

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARACTERS)
]


class NewLesson(BaseModel):
    course: Name
    title: Name
    class_size: int | None = Field(
        default=None, ge=1, le=MAX_CLASS_SIZE, description="For the response rate."
    )


class OpenedLesson(BaseModel):
    id: str
    course_id: str
    join_code: str
    closes_at: datetime = Field(description="When the lesson closes itself.")


class JoinedLesson(BaseModel):
    course: str
    title: str
    open: bool
    needs_ticket: bool


class CommentFields(BaseModel):
    text: str | None = None
    hold: bool = Field(default=False, description="Wait for the student's confirmation.")


class Accepted(BaseModel):
    receipt: str = Field(description="A secret: its holder can read and withdraw the comment.")


class Confirmation(BaseModel):
    # A misspelt field must not confirm the text that it was meant to correct.
    model_config = ConfigDict(extra="forbid")

    confirm: Literal[True] = True
    text: str | None = Field(default=None, description="Replaces the comment's text.")


def limit_body() -> None:
    if request.mimetype == "multipart/form-data":
        request.max_content_length = MAX_AUDIO_BYTES + MAX_PLAIN_BODY_BYTES
        return
    # One byte over, because Werkzeug cuts a chunked body at the limit and does not say so.
    request.max_content_length = MAX_PLAIN_BODY_BYTES + 1
    if len(request.get_data()) > MAX_PLAIN_BODY_BYTES:
        raise RequestEntityTooLarge


def posted_comment() -> tuple[str | bytes, bool]:
    """The text or the audio file, and whether to hold it."""
    body = request.get_json() if request.is_json else request.form.to_dict()
    if not isinstance(body, dict):
        raise BadInput('The JSON body must be an object, such as {"text": "..."}.')
    try:
        fields = CommentFields.model_validate({"hold": request.args.get("hold", False)} | body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"{problem['loc'][0]}: {problem['msg']}.") from None
    match request.files.getlist("audio"):
        case [] if fields.text is not None:
            return fields.text, fields.hold
        case [audio] if not fields.text:
            return audio.read(), fields.hold
    raise BadInput(
        'Send one comment: a multipart file named "audio", or {"text": "..."} as application/json.'
    )
