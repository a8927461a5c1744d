"""What a questionnaire's page calls. Each request can be repeated, and does its work once."""

from apiflask import APIBlueprint
from flask import request
from pydantic import BaseModel, ValidationError

from kesheng.errors import BadInput
from kesheng.ratings.forms import Filled
from kesheng.surveys import dictation, responses
from kesheng.web import visitors
from kesheng.web.context import audio_checker, database, settings

blueprint = APIBlueprint(
    "survey_api", __name__, url_prefix="/api/v1/q/<poll_id>", enable_openapi=False
)


class Posted(BaseModel):
    revision: int
    answers: Filled


@blueprint.put("")
def respond(poll_id: str) -> dict[str, object]:
    try:
        posted = Posted.model_validate_json(request.get_data())
    except ValidationError:
        raise BadInput("Choose one answer to each question that has choices.") from None
    sending = visitors.at_page(), posted.answers, posted.revision
    return responses.respond(database(), settings(), poll_id, *sending).model_dump()


@blueprint.delete("")
def withdraw(poll_id: str) -> tuple[str, int]:
    responses.withdraw(database(), poll_id, visitors.at_page())
    return "", 204


@blueprint.put("/recordings/<key>")
def send_recording(poll_id: str, key: str) -> tuple[str, int]:
    if (audio := request.files.get("audio")) is None:
        raise BadInput("Choose a file.")
    sending = visitors.at_page(), key, audio.read()
    dictation.send(database(), settings(), audio_checker(), poll_id, *sending)
    return "", 204


@blueprint.get("/recordings/<key>")
def read_recording(poll_id: str, key: str) -> dict[str, object]:
    return dictation.read(database(), poll_id, visitors.at_page(), key).model_dump()


@blueprint.delete("/recordings/<key>")
def erase_recording(poll_id: str, key: str) -> tuple[str, int]:
    dictation.erase(database(), poll_id, visitors.at_page(), key)
    return "", 204
