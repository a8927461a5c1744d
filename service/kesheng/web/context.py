"""What a view needs from the application: its resources, and who is asking."""

from typing import cast

from apiflask import HTTPTokenAuth, abort
from flask import current_app, g, request, session
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from werkzeug.datastructures import Authorization

from kesheng.accounts import sign_in, tokens
from kesheng.accounts.staff import Staff
from kesheng.accounts.throttle import Throttle
from kesheng.feedback.audio_check import AudioChecker
from kesheng.opinion.aspects import Aspects
from kesheng.opinion.reader import OpinionReader
from kesheng.school_model.files import reader_in_use
from kesheng.school_model.readers import known_aspects
from kesheng.settings import Settings
from kesheng.store.database import Database

SESSION_TOKEN = "token"


class TokenOrCookieAuth(HTTPTokenAuth):
    def authenticate(self, auth: Authorization | None, stored_password: None) -> Staff | None:
        if auth and auth.token:
            g.staff = tokens.staff_by_token(database(), auth.token)
            return staff()
        if staff_by_cookie():
            csrf.protect()
        return staff_by_cookie()


class Csrf(CSRFProtect):  # type: ignore[misc]
    def protect(self, apply_exemptions: bool = False) -> None:
        """A sibling site could plant a cookie and its token, so the sender is checked too."""
        super().protect(apply_exemptions)
        is_ours = (request.referrer or f"{request.origin}/").startswith(
            request.host_url
        ) or request.headers.get("Sec-Fetch-Site") == "same-origin"
        is_change = request.method in current_app.config["WTF_CSRF_METHODS"]
        if request.is_secure and is_change and not is_ours:
            raise CSRFError


api_auth = TokenOrCookieAuth(
    description="A token from `kesheng token create`, or a signed-in browser."
)
csrf = Csrf()


def settings() -> Settings:
    return cast(Settings, current_app.extensions["settings"])


def database() -> Database:
    return cast(Database, current_app.extensions["database"])


def throttle() -> Throttle:
    return cast(Throttle, current_app.extensions["throttle"])


def audio_checker() -> AudioChecker:
    return cast(AudioChecker, current_app.extensions["audio_checker"])


def reader() -> OpinionReader:
    return reader_in_use(settings())


def aspects() -> Aspects:
    if "aspects" not in g:
        g.aspects = known_aspects(database(), settings())
    return cast(Aspects, g.aspects)


def address() -> str:
    return request.remote_addr or ""


def staff() -> Staff:
    """Return who is asking, in a view that lets only staff in."""
    asking: Staff = g.staff
    return asking


def staff_by_cookie() -> Staff | None:
    if "staff" not in g:
        token = session.get(SESSION_TOKEN)
        g.staff = sign_in.signed_in(database(), token) if token else None
    found: Staff | None = g.staff
    return found


def has_recorder_token() -> bool:
    """A wrong token is refused, or a room's recorder would never learn that it was revoked."""
    authorization = request.authorization
    if authorization is None or authorization.type != "bearer":
        return False
    if not tokens.for_submitting(database(), authorization.token or ""):
        abort(401)
    return True
