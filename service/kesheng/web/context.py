"""What a view needs from the application: the campus, and who is asking."""

from apiflask import HTTPTokenAuth
from flask import current_app

from kesheng.classroom.campus import Campus
from kesheng.classroom.tokens import find_token
from kesheng.store.schema import TokenRow

staff = HTTPTokenAuth(description="A token from `kesheng token create`.")


def campus() -> Campus:
    current: Campus = current_app.extensions["campus"]
    return current


def _verify(token: str | None) -> TokenRow | None:
    return find_token(campus(), token) if token else None


staff.verify_token(_verify)
