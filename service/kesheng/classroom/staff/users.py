"""Staff accounts. Nobody is given a password: each chooses one through a one-time link."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.limits import checked_name
from kesheng.classroom.staff import audit, tokens
from kesheng.classroom.staff.access import OFFICE, Staff
from kesheng.errors import Conflict, NotFound
from kesheng.store import staff_queries
from kesheng.store.schema import Purpose, Role, UserRow, random_id
from kesheng.tables.table import fold


class Invitation(NamedTuple):
    user: UserRow
    token: str


def as_username(typed: str) -> str:
    """A pasted staff number may hold characters that cannot be seen."""
    return "".join(filter(str.isprintable, fold(typed)))


def draft_user(username: str, name: str, role: Role, department: str = "") -> UserRow:
    """Not stored, nor checked against those that are."""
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
    if staff_queries.user_by_username(session, user.username):
        raise Conflict(f"The username {user.username} is taken.")
    session.add(user)
    session.flush()
    return user


def list_users(campus: Campus, staff: Staff) -> Sequence[UserRow]:
    staff.require(Role.ADMINISTRATOR)
    with campus.database.reading() as session:
        return staff_queries.all_users(session)


def find_user(campus: Campus, staff: Staff, username: str) -> UserRow:
    staff.require(Role.ADMINISTRATOR)
    with campus.database.reading() as session:
        return _user(session, username)


def has_reviewers(campus: Campus, teacher: Staff) -> bool:
    """Whether a report from each of this teacher's classes would reach someone else."""
    with campus.database.reading() as session:
        office = staff_queries.users_who_can_sign_in(session, OFFICE)
        others = [Staff.of(user) for user in office if user.id != teacher.user_id]
        courses = staff_queries.courses_where(session, teacher_id=teacher.user_id)
    departments = {course.department for course in courses} or {teacher.department}
    return all(any(other.oversees(each) for other in others) for each in departments)


def add_user(
    campus: Campus, staff: Staff, username: str, name: str, role: Role, department: str = ""
) -> Invitation:
    staff.require(Role.ADMINISTRATOR)
    with campus.database.writing() as session:
        user = new_user(session, username, name, role, department)
        _record_save(session, staff, user)
        return _invite(session, staff, user)


def update_user(
    campus: Campus, staff: Staff, username: str, *, role: Role, department: str, active: bool
) -> None:
    staff.require(Role.ADMINISTRATOR)
    with campus.database.writing() as session:
        user = _user(session, username)
        if user.id == staff.user_id and not (active and role is Role.ADMINISTRATOR):
            raise Conflict("Another administrator must take away your access.")
        user.role, user.active = role, active
        user.department = checked_name(department, required=False)
        if not active:
            staff_queries.erase_tokens(session, user.id, list(Purpose))
        _record_save(session, staff, user)


def invite(campus: Campus, staff: Staff, username: str) -> Invitation:
    """A new link to choose a password, which is also how a forgotten one is replaced."""
    staff.require(Role.ADMINISTRATOR)
    with campus.database.writing() as session:
        user = _user(session, username)
        if not user.active:
            raise Conflict("This account is disabled. Enable it first.")
        staff_queries.erase_tokens(session, user.id, [Purpose.INVITATION])
        return _invite(session, staff, user)


def invite_newcomers(campus: Campus, staff: Staff) -> list[Invitation]:
    """Links for everyone who has no password yet, as after an import of courses."""
    staff.require(Role.ADMINISTRATOR)
    with campus.database.writing() as session:
        staff_queries.erase_newcomers_tokens(session, Purpose.INVITATION)
        return [_invite(session, staff, user) for user in staff_queries.newcomers(session)]


def _invite(session: Session, staff: Staff, user: UserRow) -> Invitation:
    audit.record(session, staff, audit.Action.INVITE, user.username)
    return Invitation(user, tokens.issue(session, Purpose.INVITATION, user))


def _record_save(session: Session, staff: Staff, user: UserRow) -> None:
    standing = f"{user.role} {user.department}".strip() if user.active else "disabled"
    audit.record(session, staff, audit.Action.SAVE_USER, f"{user.username}: {standing}")


def _user(session: Session, username: str) -> UserRow:
    user = staff_queries.user_by_username(session, as_username(username))
    if user is None:
        raise NotFound(f"No user is called {username}.")
    return user
