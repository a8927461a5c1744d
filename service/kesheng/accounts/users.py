"""Staff accounts. Nobody is given a password: each chooses one through a one-time link."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit, tokens
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.errors import Conflict, NotFound
from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.schema import CourseRow, Purpose, Role, UserRow, random_id
from kesheng.tables.table import fold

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


def users_who_can_sign_in(session: Session, roles: Collection[Role]) -> Sequence[UserRow]:
    query = select(UserRow).filter_by(active=True).where(UserRow.password_hash.is_not(None))
    return session.scalars(query.where(UserRow.role.in_(roles))).all()


def list_users(database: Database, staff: Staff) -> Sequence[UserRow]:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return session.scalars(IN_ORDER).all()


def find_user(database: Database, staff: Staff, username: str) -> UserRow:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return _user(session, username)


def has_reviewers(database: Database, teacher: Staff) -> bool:
    """Say whether a report from each of this teacher's classes would reach someone else."""
    with database.reading() as session:
        office = users_who_can_sign_in(session, OFFICE)
        others = [Staff.of(user) for user in office if user.id != teacher.user_id]
        taught_in = select(CourseRow.department).filter_by(teacher_id=teacher.user_id)
        departments = set(session.scalars(taught_in)) or {teacher.department}
    return all(any(other.oversees(each) for other in others) for each in departments)


def add_user(
    database: Database, staff: Staff, username: str, name: str, role: Role, department: str = ""
) -> Invitation:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        user = new_user(session, username, name, role, department)
        _record_save(session, staff, user)
        return _invite(session, staff, user)


def update_user(
    database: Database, staff: Staff, username: str, *, role: Role, department: str, active: bool
) -> None:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        lock_accounts(session)
        user = _user(session, username)
        if user.id == staff.user_id and not (active and role is Role.ADMINISTRATOR):
            raise Conflict("Another administrator must take away your access.")
        user.role, user.active = role, active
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
    audit.record(session, staff, audit.Action.SAVE_USER, f"{user.username}: {rights}")


def _user(session: Session, username: str) -> UserRow:
    user = user_by_username(session, as_username(username))
    if user is None:
        raise NotFound("No user is called {username}.", username=username)
    return user
