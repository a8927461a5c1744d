"""An administrator's say over an erasure that waits."""

from flask import Blueprint, flash, request
from pydantic import ValidationError
from werkzeug import Response

from kesheng.errors import BadInput
from kesheng.store.schema import utc_now
from kesheng.web.context import database, settings, staff
from kesheng.web.language import _
from kesheng.web.pages.replies import go_to
from kesheng.worker import retention

blueprint = Blueprint("retention", __name__, url_prefix="/admin")


@blueprint.app_template_global()
def waiting_erasure() -> retention.Wait | None:
    return retention.waiting(database(), settings(), utc_now())


@blueprint.post("/erasure")
def allow() -> Response:
    try:
        shown = retention.RetentionTerms.model_validate(request.form.to_dict())
    except ValidationError:
        raise BadInput("The form is out of date. Go back, reload the page and try again.") from None
    retention.allow(database(), settings(), staff(), shown)
    flash(_("The erasure is allowed."))
    return go_to("admin.audit_log")
