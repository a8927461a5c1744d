"""Staff accounts. Nobody is given a password: each chooses one through a one-time link."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit, departments, links, tokens
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import MANAGERS, Staff
from kesheng.chinese import in_chinese
from kesheng.errors import BadInput, Conflict, Forbidden, Message, NotFound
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


def list_users(database: Database, staff: Staff, words: str = "") -> list[UserRow]:
    """List those in the asker's departments that have each of the words, as in a name or number."""
    staff.require(*MANAGERS)
    with database.reading() as session:
        everyone = session.scalars(IN_ORDER).all()
    return [user for user in everyone if staff.serves(user.department) and _has(user, words)]


def invitable_ids(database: Database, staff: Staff) -> set[str]:
    with database.reading() as session:
        return set(session.scalars(select(UserRow.id).where(links.invitable_by(staff))))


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
    *served: str,
    handles_cases: bool = False,
    secret: str = "",
) -> Invitation:
    """`served` are their departments. A repeat with the same `secret` gives the same link."""
    staff.require(*MANAGERS)
    draft = draft_user(username, name, role)
    set_departments(draft, served)
    draft.handles_cases = handles_cases
    with database.writing() as session:
        lock_accounts(session)
        if not staff.is_administrator:
            _require_teacher_under(session, staff, Staff.of(draft))
        if user := user_by_username(session, draft.username):
            is_repeat = replace(Staff.of(draft), user_id=user.id) == Staff.of(user)
            if is_repeat and (token := links.made_with(session, user, secret)):
                return Invitation(user, token)
            raise Conflict("The username {username} is taken.", username=user.username)
        session.add(draft)
        session.flush()
        _record_save(session, staff, draft)
        return Invitation(draft, links.issue(session, staff, draft, secret))


def update_user(
    database: Database,
    staff: Staff,
    username: str,
    *,
    role: Role | None = None,
    served: Sequence[str] | None = None,
    active: bool | None = None,
    handles_cases: bool | None = None,
) -> None:
    """What is not given stays as it is."""
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        lock_accounts(session)
        user = _user(session, username)
        before = Staff.of(user), user.active, user.handles_cases
        if active is False or role not in (None, Role.ADMINISTRATOR):
            if user.id == staff.user_id:
                raise Conflict("Another administrator must take away your access.")
            require_another_way_in(session, user)
        user.role = role or user.role
        user.active = user.active if active is None else active
        user.handles_cases = user.handles_cases if handles_cases is None else handles_cases
        if served is not None:
            set_departments(user, served)
        if not user.active:
            tokens.erase_tokens(session, user.id, list(Purpose))
        if before != (Staff.of(user), user.active, user.handles_cases):
            _record_save(session, staff, user)


def rename_user(
    database: Database, staff: Staff, user_id: str, username: str, name: str
) -> UserRow:
    """They stay signed in, and keep all that is theirs."""
    staff.require(Role.ADMINISTRATOR)
    username, name = checked_name(as_username(username)), checked_name(name)
    with database.writing() as session:
        lock_accounts(session)
        user = session.get(UserRow, user_id)
        if user is None:
            raise NotFound("No user is called {username}.", username=username)
        if user_by_username(session, username) not in (None, user):
            raise Conflict(
                "The username {username} is taken. If both are one person, merge the accounts.",
                username=username,
            )
        if (user.username, user.name) != (username, name):
            earlier, earlier_name = label(user), user.name
            user.username, user.name = username, name
            remember_names(user, earlier_name)
            audit.record(session, staff, audit.Action.RENAME_USER, f"{earlier} → {label(user)}")
        return user


def remember_names(user: UserRow, *names: str) -> None:
    user.former_names = sorted({*user.former_names, *names} - {user.name})


def label(user: UserRow) -> str:
    return user.name if user.name == user.username else f"{user.name} ({user.username})"


def departments_of(user: UserRow) -> list[str]:
    return list(filter(None, (user.department, *user.more_departments)))


def invite(
    database: Database, staff: Staff, username: str, secret: str = "", replacing: str = ""
) -> Invitation:
    """Make a new link to choose a password, which is also how a forgotten one is replaced.

    A link that was made with this `secret` is given again, unless it is the token `replacing`.
    """
    staff.require(*MANAGERS)
    with database.writing() as session:
        lock_accounts(session)
        user = _user(session, username)
        if not user.active:
            raise Conflict("This account is disabled. Enable it first.")
        token = links.made_with(session, user, secret)
        if token is None or token == replacing:
            token = links.issue(session, staff, user, secret)
        return Invitation(user, token)


def made_invitation(
    database: Database, staff: Staff, username: str, secret: str
) -> Invitation | None:
    """Return the link that was made with this `secret`, until it is used or replaced."""
    staff.require(*MANAGERS)
    with database.reading() as session:
        user = user_by_username(session, as_username(username))
        token = links.made_with(session, user, secret) if user else None
    return Invitation(user, token) if user and token else None


def _require_teacher_under(session: Session, head: Staff, person: Staff) -> None:
    if person.role is not Role.TEACHER or person.handles_cases:
        raise Forbidden("Your role does not allow this.")
    are_known = departments.known(session).issuperset(person.departments)
    if not (are_known and head.serves_all(person.departments)):
        raise BadInput("Choose one of your departments.")


def set_departments(user: UserRow, names: Sequence[str]) -> None:
    checked = filter(None, (checked_name(name, required=False) for name in names))
    user.department, *more = dict.fromkeys(checked) or [""]
    user.more_departments = more


def _has(user: UserRow, words: str) -> bool:
    role = f"{user.role} {in_chinese(user.role)}"
    about = fold(" | ".join((user.name, user.username, role, *departments_of(user))))
    # Excel may have dropped the leading zeros of a staff number.
    wanted = filter(None, map(as_username, words.split()))
    return all(word in about or word.lstrip("0") == user.username for word in wanted)


def _record_save(session: Session, staff: Staff, user: UserRow) -> None:
    served = "".join(f" {name}" for name in departments_of(user))
    rights = Message.of(
        "{user}: {role}{served}", user=user.username, role=Message(user.role), served=served
    )
    if not user.active:
        rights = Message.of("{user}: disabled", user=user.username)
    elif user.handles_cases:
        rights = Message.of("{rights}, handles cases", rights=rights)
    audit.record(session, staff, audit.Action.SAVE_USER, rights)


def _user(session: Session, username: str) -> UserRow:
    user = user_by_username(session, as_username(username))
    if user is None:
        raise NotFound("No user is called {username}.", username=username)
    return user
