"""What a questionnaire's page calls, with the cookie that it gave. A repeat does no more work."""

from apiflask import APIBlueprint, EmptySchema
from flask import request
from pydantic import BaseModel, Field

from kesheng.errors import BadInput
from kesheng.ratings.forms import Filled
from kesheng.surveys import dictation, responses
from kesheng.web import visitors
from kesheng.web.context import audio_checker, database, settings

blueprint = APIBlueprint("survey_api", __name__, url_prefix="/api/v1/q/<poll_id>")


class Posted(BaseModel):
    revision: int = Field(description="Of the questions that the page showed.")
    answers: Filled


@blueprint.put("")
@blueprint.input(Posted)
@blueprint.output(responses.Sent)
@blueprint.doc(responses=[400, 403, 409, 413])
def respond(poll_id: str, json_data: Posted) -> responses.Sent:
    """Send or replace this phone's response. It needs the cookie from the page `/q/{poll_id}`."""
    sending = visitors.at_page(), json_data.answers, json_data.revision
    return responses.respond(database(), settings(), poll_id, *sending)


@blueprint.delete("")
@blueprint.output(EmptySchema, status_code=204)
@blueprint.doc(responses=[403, 409])
def withdraw(poll_id: str) -> str:
    """Withdraw this phone's response."""
    responses.withdraw(database(), poll_id, visitors.at_page())
    return ""


@blueprint.put("/recordings/<key>")
@blueprint.output(EmptySchema, status_code=204)
@blueprint.doc(responses=[403, 409, 413, 422, 503])
def send_recording(poll_id: str, key: str) -> str:
    """Have a multipart file named `audio` turned into text, under a random key of your own."""
    if (audio := request.files.get("audio")) is None:
        raise BadInput("Choose a file.")
    sending = visitors.at_page(), key, audio.read()
    dictation.send(database(), settings(), audio_checker(), poll_id, *sending)
    return ""


@blueprint.get("/recordings/<key>")
@blueprint.output(dictation.Heard)
@blueprint.doc(responses=[403])
def read_recording(poll_id: str, key: str) -> dictation.Heard:
    """Read its text. It is in no response until you send it in one."""
    return dictation.read(database(), poll_id, visitors.at_page(), key)


@blueprint.delete("/recordings/<key>")
@blueprint.output(EmptySchema, status_code=204)
@blueprint.doc(responses=[403])
def erase_recording(poll_id: str, key: str) -> str:
    """Erase it now, which otherwise happens after an hour."""
    dictation.erase(database(), poll_id, visitors.at_page(), key)
    return ""
