"""Tokens, for programs, browsers and one-time links. Only a digest is stored."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.codes import digest
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import COMMAND_LINE, Staff
from kesheng.errors import Forbidden, NotFound
from kesheng.store import look_ups, staff_queries
from kesheng.store.schema import Purpose, Role, TokenRow, UserRow, utc_now

FOR_PROGRAMS = (Purpose.API, Purpose.SUBMIT, Purpose.METRICS)
LIFETIMES = {
    Purpose.SIGN_IN: timedelta(hours=12),
    Purpose.SIGN_IN_LINK: timedelta(hours=12),
    Purpose.INVITATION: timedelta(days=14),
    Purpose.SETUP: timedelta(days=1),
}


def issue(session: Session, purpose: Purpose, user: UserRow | None = None, name: str = "") -> str:
    token = f"ks_{secrets.token_urlsafe(32)}"
    expires_at = utc_now() + LIFETIMES[purpose] if purpose in LIFETIMES else None
    session.add(
        TokenRow(name=name, digest=digest(token), purpose=purpose, user=user, expires_at=expires_at)
    )
    return token


def look_up(session: Session, token: str, *purposes: Purpose) -> TokenRow | None:
    row = staff_queries.token_by_digest(session, digest(token))
    expired = row and row.expires_at and row.expires_at <= utc_now()
    return row if row and row.purpose in purposes and not expired else None


def staff_by_token(campus: Campus, token: str) -> Staff | None:
    row = look_ups.lasting_token(campus.database, digest(token))
    if row and row.purpose is Purpose.SUBMIT:
        raise Forbidden("This token can only submit comments.")
    if row and row.purpose is Purpose.API:
        return Staff(f"(token {row.id})", row.name, Role.ADMINISTRATOR)
    return None


def may_submit(campus: Campus, token: str) -> bool:
    with campus.database.reading() as session:
        return look_up(session, token, Purpose.API, Purpose.SUBMIT) is not None


def may_monitor(campus: Campus, token: str) -> bool:
    with campus.database.reading() as session:
        return look_up(session, token, Purpose.API, Purpose.METRICS) is not None


def create_token(campus: Campus, name: str, purpose: Purpose = Purpose.API) -> str:
    with campus.database.writing() as session:
        audit.record(session, COMMAND_LINE, audit.Action.CREATE_TOKEN, name)
        return issue(session, purpose, name=name)


def list_tokens(campus: Campus) -> Sequence[TokenRow]:
    with campus.database.reading() as session:
        return staff_queries.tokens_for(session, FOR_PROGRAMS)


def revoke_token(campus: Campus, token_id: str) -> None:
    with campus.database.writing() as session:
        token = session.get(TokenRow, token_id)
        if token is None:
            raise NotFound(f"No token has the id {token_id}. See `kesheng token list`.")
        session.delete(token)
        audit.record(session, COMMAND_LINE, audit.Action.REVOKE_TOKEN, token.name)
