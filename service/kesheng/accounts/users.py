"""Staff accounts. Nobody is given a password: each chooses one through a one-time link."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit, tokens
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict, NotFound
from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.schema import Purpose, Role, UserRow, random_id
from kesheng.tables.table import fold

_HAS_PASSWORD = UserRow.password_hash.is_not(None)
CAN_SIGN_IN = UserRow.active & (_HAS_PASSWORD | UserRow.uses_school_sign_in)
IN_ORDER = select(UserRow).order_by(UserRow.role, UserRow.department, UserRow.username)


class Invitation(NamedTuple):
    user: UserRow
    token: str


def as_username(typed: str) -> str:
    """A pasted staff number may hold characters that cannot be seen."""
    return "".join(filter(str.isprintable, fold(typed)))


def draft_user(username: str, name: str, role: Role, department: str = "") -> UserRow:
    """The user is neither stored nor checked against those that are."""
    username = checked_name(as_username(username))
    return UserRow(
        id=random_id(),
        username=username,
        name=checked_name(name, required=False) or username,
        role=role,
        department=checked_name(department, required=False),
    )


def new_user(
    session: Session, username: str, name: str, role: Role, department: str = ""
) -> UserRow:
    user = draft_user(username, name, role, department)
    lock_accounts(session)
    if user_by_username(session, user.username):
        raise Conflict("The username {username} is taken.", username=user.username)
    session.add(user)
    session.flush()
    return user


def lock_accounts(session: Session) -> None:
    """Keep others from adding, inviting or changing a user, until the transaction ends."""
    lock_name(session, "accounts")


def user_by_username(session: Session, username: str) -> UserRow | None:
    return session.scalar(select(UserRow).filter_by(username=username))


def local_administrators(session: Session) -> Sequence[UserRow]:
    """They have a password, and so can get in while the school's sign-in is down."""
    administrators = select(UserRow).filter_by(role=Role.ADMINISTRATOR, active=True)
    return session.scalars(administrators.where(_HAS_PASSWORD)).all()


def require_another_way_in(session: Session, user: UserRow) -> None:
    """Call this before the user is disabled, demoted or removed, with the accounts locked."""
    through_school = select(UserRow.id).where(UserRow.uses_school_sign_in).limit(1)
    if local_administrators(session) == [user] and session.scalar(through_school):
        raise Conflict(
            "{username} is the last administrator with a password, "
            "and is needed when the school's sign-in is down.",
            username=user.username,
        )


def list_users(database: Database, staff: Staff) -> Sequence[UserRow]:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return session.scalars(IN_ORDER).all()


def find_user(database: Database, staff: Staff, username: str) -> UserRow:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return _user(session, username)


def add_user(
    database: Database,
    staff: Staff,
    username: str,
    name: str,
    role: Role,
    department: str = "",
    *,
    handles_cases: bool = False,
) -> Invitation:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        user = new_user(session, username, name, role, department)
        user.handles_cases = handles_cases
        _record_save(session, staff, user)
        return _invite(session, staff, user)


def update_user(
    database: Database,
    staff: Staff,
    username: str,
    *,
    role: Role,
    department: str,
    active: bool,
    handles_cases: bool,
) -> None:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        lock_accounts(session)
        user = _user(session, username)
        if not (active and role is Role.ADMINISTRATOR):
            if user.id == staff.user_id:
                raise Conflict("Another administrator must take away your access.")
            require_another_way_in(session, user)
        user.role, user.active, user.handles_cases = role, active, handles_cases
        user.department = checked_name(department, required=False)
        if not active:
            tokens.erase_tokens(session, user.id, list(Purpose))
        _record_save(session, staff, user)


def invite(database: Database, staff: Staff, username: str) -> Invitation:
    """Make a new link to choose a password, which is also how a forgotten one is replaced."""
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        lock_accounts(session)
        user = _user(session, username)
        if not user.active:
            raise Conflict("This account is disabled. Enable it first.")
        tokens.erase_tokens(session, user.id, [Purpose.INVITATION])
        return _invite(session, staff, user)


def _invite(session: Session, staff: Staff, user: UserRow) -> Invitation:
    audit.record(session, staff, audit.Action.INVITE, user.username)
    return Invitation(user, tokens.issue(session, Purpose.INVITATION, user))


def _record_save(session: Session, staff: Staff, user: UserRow) -> None:
    rights = f"{user.role} {user.department}".strip() if user.active else "disabled"
    rights += ", handles cases" if user.active and user.handles_cases else ""
    audit.record(session, staff, audit.Action.SAVE_USER, f"{user.username}: {rights}")


def _user(session: Session, username: str) -> UserRow:
    user = user_by_username(session, as_username(username))
    if user is None:
        raise NotFound("No user is called {username}.", username=username)
    return user
