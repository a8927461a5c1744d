"""Passwords, and the ways to start a browser's session. Each returns the session's token."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from kesheng.accounts import audit, links, tokens, users
from kesheng.accounts.school import School, store_school
from kesheng.accounts.staff import Staff
from kesheng.accounts.throttle import PASSWORDS_FOR_A_USER, PASSWORDS_FROM_AN_ADDRESS, Throttle
from kesheng.accounts.users import as_username, new_user
from kesheng.errors import BadInput, NotFound
from kesheng.store.database import Database
from kesheng.store.schema import Purpose, Role, TokenRow, UserRow

MIN_PASSWORD_CHARACTERS = 10
MIN_DISTINCT_CHARACTERS = 5

# A hash takes 32 MB, and guesses sent all at once must not slip past the throttle together.
_checking_passwords = threading.BoundedSemaphore(4)


def sign_in(
    database: Database, throttle: Throttle, username: str, password: str, address: str
) -> str:
    user = _verified_user(database, throttle, as_username(username), password, address)
    with database.writing() as session:
        return _start_session(session, session.get_one(UserRow, user.id))


def sign_in_by_link(database: Database, link_token: str) -> str:
    with database.writing() as session:
        link = _link(session, link_token, Purpose.SIGN_IN_LINK)
        return _start_session(session, session.get_one(UserRow, link.user_id))


def signed_in(database: Database, session_token: str) -> Staff | None:
    with database.reading() as session:
        row = tokens.look_up(session, session_token, Purpose.SIGN_IN)
        return Staff.of(row.user) if row and row.user and row.user.active else None


def sign_out(database: Database, session_token: str) -> None:
    with database.writing() as session:
        if row := tokens.look_up(session, session_token, Purpose.SIGN_IN):
            session.delete(row)


def setup_token(database: Database) -> str | None:
    """Return the token of a link that creates the first administrator, unless there is one."""
    with database.writing() as session:
        if users.local_administrators(session):
            return None
        return tokens.issue(session, Purpose.SETUP)


def invited_user(database: Database, link_token: str) -> UserRow | None:
    """Return whom a one-time link is for. None means the administrator who is yet to be created."""
    with database.reading() as session:
        return _link(session, link_token, Purpose.INVITATION, Purpose.SETUP).user


def accept_invitation(
    database: Database,
    link_token: str,
    password: str,
    username: str = "",
    name: str = "",
    school: School | None = None,
) -> str:
    """The username, name and school are for the first administrator only."""
    invited = invited_user(database, link_token)
    password_hash = _hash(password, invited.username if invited else username)
    with database.writing() as session:
        users.lock_accounts(session)
        link = _link(session, link_token, Purpose.INVITATION, Purpose.SETUP)
        user = link.user or new_user(session, username, name, Role.ADMINISTRATOR)
        if invited is None and school and school != School():  # blanks erase nothing
            store_school(session, Staff.of(user), school)
        if user.role is Role.ADMINISTRATOR:
            tokens.erase_tokens(session, None, [Purpose.SETUP])
        return _set_password(session, user, password_hash)


def change_password(
    database: Database, throttle: Throttle, staff: Staff, old: str, new: str, address: str
) -> str:
    user = _verified_user(database, throttle, staff.username, old, address)
    password_hash = _hash(new, user.username)
    with database.writing() as session:
        return _set_password(session, session.get_one(UserRow, user.id), password_hash)


@contextmanager
def checking_password(throttle: Throttle, username: str, address: str) -> Iterator[None]:
    """A block that raises counts as a wrong guess."""
    with (
        _checking_passwords,
        throttle.guessing(PASSWORDS_FROM_AN_ADDRESS, address),
        throttle.guessing(PASSWORDS_FOR_A_USER, username),
    ):
        yield


def is_password(password_hash: str | None, typed: str) -> bool:
    """An unknown name takes as long to refuse as a known one."""
    return check_password_hash(password_hash or _decoy_hash(), typed)


def _verified_user(
    database: Database, throttle: Throttle, username: str, password: str, address: str
) -> UserRow:
    with checking_password(throttle, username, address):
        with database.reading() as session:
            user = users.user_by_username(session, username)
        matches = is_password(user.password_hash if user else None, password)
        if not (user and user.active and matches):
            raise BadInput("The username or the password is wrong.")
        return user


def _hash(password: str, username: str) -> str:
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise BadInput(
            "A password needs at least {count} characters.", count=MIN_PASSWORD_CHARACTERS
        )
    plain = password.isdigit() or len(set(password)) < MIN_DISTINCT_CHARACTERS
    if plain or as_username(password) == as_username(username):
        raise BadInput("This password is too easy to guess.")
    return generate_password_hash(password)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _set_password(session: Session, user: UserRow, password_hash: str) -> str:
    user.password_hash = password_hash
    tokens.erase_tokens(session, user.id, list(Purpose))
    audit.record(session, Staff.of(user), audit.Action.SET_PASSWORD)
    return _start_session(session, user)


def _start_session(session: Session, user: UserRow) -> str:
    audit.record(session, Staff.of(user), audit.Action.SIGN_IN)
    return tokens.issue(session, Purpose.SIGN_IN, user)


def _link(session: Session, token: str, *purposes: Purpose) -> TokenRow:
    link = tokens.look_up(session, token, *purposes)
    if link is None or not links.is_in_force(session, link):
        raise NotFound("This link has been used or has expired. Ask for a new one.")
    return link
