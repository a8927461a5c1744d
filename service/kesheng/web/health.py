"""What a supervisor, a load balancer and Prometheus ask."""

from apiflask import APIBlueprint, abort
from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from kesheng.accounts import tokens
from kesheng.operations.metrics import exposition
from kesheng.web.context import database, settings

blueprint = APIBlueprint("health", __name__)

OK = b'{"status":"ok"}'


class Health(BaseModel):
    status: str


@blueprint.get("/healthz")
@blueprint.output(Health)
def healthz() -> Response:
    """Check that the server answers. It asks nothing of the database."""
    return Response(OK, mimetype="application/json")


@blueprint.get("/readyz")
@blueprint.output(Health)
@blueprint.doc(responses=[503])
def readyz() -> Response:
    """Check that its database takes writes too. Comments are taken even with no worker."""
    database().check_ready()
    return healthz()


@blueprint.get("/metrics")
@blueprint.doc(hide=True)
def metrics() -> Response:
    token = request.authorization.token if request.authorization else None
    if not (token and tokens.may_monitor(database(), token)):
        abort(401)
    return Response(exposition(database(), settings()), content_type=CONTENT_TYPE_LATEST)
