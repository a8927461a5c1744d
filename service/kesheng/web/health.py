from apiflask import APIBlueprint
from pydantic import BaseModel

from kesheng.web.context import campus

blueprint = APIBlueprint("health", __name__)


class Health(BaseModel):
    status: str


@blueprint.get("/healthz")
@blueprint.output(Health)
def healthz() -> Health:
    """Check that the server and its database answer."""
    campus().database.ping()
    return Health(status="ok")
