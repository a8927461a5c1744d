"""The students' pages."""

from flask import Blueprint

blueprint = Blueprint("student", __name__)


@blueprint.get("/")
def enter_code() -> str:
    return ""


@blueprint.get("/j/<join_code>")
def join(join_code: str) -> str:
    return ""


@blueprint.get("/kiosk/<join_code>")
def kiosk(join_code: str) -> str:
    return ""


@blueprint.get("/phone-check")
def phone_check() -> str:
    return ""
