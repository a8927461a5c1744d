"""The route by which a recorder follows its room."""

from typing import cast

from apiflask import APIBlueprint, HTTPTokenAuth

from kesheng.accounts import tokens
from kesheng.rooms import recorders
from kesheng.rooms.messages import RecorderReport, RoomState
from kesheng.store.schema import TokenRow
from kesheng.web.context import database

blueprint = APIBlueprint("recorder", __name__, url_prefix="/api/v1")
recorder_auth = HTTPTokenAuth(
    security_scheme_name="RecorderToken",
    description="A token from `kesheng token create --submit-only`.",
)


@recorder_auth.verify_token  # type: ignore[untyped-decorator]
def _token_row(token: str) -> TokenRow | None:
    return tokens.for_submitting(database(), token)


@blueprint.put("/recorder")
@blueprint.auth_required(recorder_auth)
@blueprint.input(RecorderReport)
@blueprint.output(RoomState)
@blueprint.doc(responses=[403, 404])
def follow_room(json_data: RecorderReport) -> RoomState:
    """Learn which lesson to listen for. A recorder's token keeps to the first room it names."""
    return recorders.follow(database(), cast(TokenRow, recorder_auth.current_user), json_data)
