"""What a view needs from the application: the campus, and who is asking."""

from apiflask import HTTPTokenAuth, abort
from flask import current_app, g, request, session
from flask_wtf import CSRFProtect
from werkzeug.datastructures import Authorization

from kesheng.classroom.campus import Campus
from kesheng.classroom.staff import sign_in, tokens
from kesheng.classroom.staff.access import Staff

SESSION_TOKEN = "token"


class TokenOrCookieAuth(HTTPTokenAuth):
    def authenticate(self, auth: Authorization | None, stored_password: None) -> Staff | None:
        if auth and auth.token:
            g.staff = tokens.staff_by_token(campus(), auth.token)
            return staff()
        if staff_by_cookie():
            csrf.protect()
        return staff_by_cookie()


api_auth = TokenOrCookieAuth(
    description="A token from `kesheng token create`, or a signed-in browser."
)
csrf = CSRFProtect()


def campus() -> Campus:
    current: Campus = current_app.extensions["campus"]
    return current


def address() -> str:
    return request.remote_addr or ""


def staff() -> Staff:
    """Who is asking, in a view that lets only staff in."""
    asking: Staff = g.staff
    return asking


def staff_by_cookie() -> Staff | None:
    if "staff" not in g:
        token = session.get(SESSION_TOKEN)
        g.staff = sign_in.signed_in(campus(), token) if token else None
    found: Staff | None = g.staff
    return found


def has_recorder_token() -> bool:
    """A wrong token is refused, or a room's recorder would never learn that it was revoked."""
    authorization = request.authorization
    if authorization is None or authorization.type != "bearer":
        return False
    if not tokens.may_submit(campus(), authorization.token or ""):
        abort(401)
    return True
