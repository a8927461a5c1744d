"""Tokens, for programs, browsers and one-time links. Only a digest is stored."""

import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.errors import Forbidden, NotFound
from kesheng.store.database import Database
from kesheng.store.locks import get_row, lock_name
from kesheng.store.schema import Purpose, Role, SecretRow, TokenRow, UserRow, utc_now

FOR_PROGRAMS = (Purpose.API, Purpose.SUBMIT, Purpose.METRICS)
LIFETIMES = {
    Purpose.SIGN_IN: timedelta(hours=12),
    Purpose.SIGN_IN_LINK: timedelta(hours=12),
    Purpose.INVITATION: timedelta(days=14),
    Purpose.SETUP: timedelta(days=1),
}
# Every call of the API asks this, so it loads no object.
_LASTING_TOKEN = select(TokenRow.id, TokenRow.name, TokenRow.purpose).where(
    TokenRow.digest == bindparam("digest"), TokenRow.expires_at.is_(None)
)


def digest(secret: str) -> str:
    """A fast hash is enough for secrets that are long and random."""
    return sha256(secret.encode()).hexdigest()


def secret_key(database: Database, name: str) -> bytes:
    """Return a key that all of an installation's processes agree on. The first to ask makes it."""
    with database.writing() as session:
        lock_name(session, f"secret {name}")
        if (secret := session.get(SecretRow, name)) is None:
            session.add(secret := SecretRow(name=name, value=secrets.token_bytes(32)))
        return secret.value


def issue(session: Session, purpose: Purpose, user: UserRow | None = None, name: str = "") -> str:
    """Store a new token, and return it. It cannot be had again."""
    session.add(TokenRow(**columns_of(token := new_token(), purpose, user, name)))
    return token


def new_token() -> str:
    return f"ks_{secrets.token_urlsafe(32)}"


def columns_of(
    token: str, purpose: Purpose, user: UserRow | None, name: str = ""
) -> dict[str, Any]:
    return {
        "name": name,
        "digest": digest(token),
        "purpose": purpose,
        "user_id": user.id if user else None,
        "expires_at": utc_now() + LIFETIMES[purpose] if purpose in LIFETIMES else None,
    }


def look_up(session: Session, token: str, *purposes: Purpose) -> TokenRow | None:
    row = session.scalar(select(TokenRow).filter_by(digest=digest(token)))
    expired = row and row.expires_at and row.expires_at <= utc_now()
    return row if row and row.purpose in purposes and not expired else None


def erase_tokens(session: Session, user_id: str | None, purposes: Collection[Purpose]) -> None:
    theirs = delete(TokenRow).filter_by(user_id=user_id)
    session.execute(theirs.where(TokenRow.purpose.in_(purposes)))


def erase_expired_tokens(session: Session, now: datetime) -> None:
    session.execute(delete(TokenRow).where(TokenRow.expires_at <= now))


def staff_by_token(database: Database, token: str) -> Staff | None:
    with database.reading() as session:
        row = session.connection().execute(_LASTING_TOKEN, {"digest": digest(token)}).first()
    if row and row.purpose is Purpose.SUBMIT:
        raise Forbidden("This token can only submit comments.")
    if row and row.purpose is Purpose.API:
        return Staff(f"(token {row.id})", row.name, Role.ADMINISTRATOR)
    return None


def for_submitting(database: Database, token: str) -> TokenRow | None:
    with database.reading() as session:
        return look_up(session, token, Purpose.API, Purpose.SUBMIT)


def may_monitor(database: Database, token: str) -> bool:
    with database.reading() as session:
        return look_up(session, token, Purpose.API, Purpose.METRICS) is not None


def create_token(database: Database, name: str, purpose: Purpose = Purpose.API) -> str:
    with database.writing() as session:
        audit.record(session, COMMAND_LINE, audit.Action.CREATE_TOKEN, name)
        return issue(session, purpose, name=name)


def list_tokens(database: Database) -> Sequence[TokenRow]:
    with database.reading() as session:
        for_programs = select(TokenRow).where(TokenRow.purpose.in_(FOR_PROGRAMS))
        return session.scalars(for_programs.order_by(TokenRow.created_at)).all()


def revoke_token(database: Database, token_id: str) -> None:
    with database.writing() as session:
        token = get_row(session, TokenRow, token_id)
        if token is None:
            raise NotFound("No token has the id {id}. See `kesheng token list`.", id=token_id)
        session.delete(token)
        audit.record(session, COMMAND_LINE, audit.Action.REVOKE_TOKEN, token.name)
