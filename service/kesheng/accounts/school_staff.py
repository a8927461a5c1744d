"""Staff who come through the school's sign-in. It says who they are, and never what they may do."""

from sqlalchemy import update

from kesheng.accounts import audit, former, tokens, users
from kesheng.accounts.staff import Staff
from kesheng.errors import Forbidden
from kesheng.store.database import Database
from kesheng.store.schema import Purpose, Role, UserRow


def sign_in(database: Database, number: str) -> str:
    """Return a session's token for the account whose username is this confirmed 工号.

    A refusal records nothing, since it may be a student's.
    """
    username = users.as_username(number)
    # Usernames ignore width and spaces, but to the provider a lookalike is another person.
    is_plain = number.isascii() and username == number.lower()
    with database.writing() as session:
        users.lock_accounts(session)
        user = users.user_by_username(session, username) if is_plain else None
        if user is None:
            raise Forbidden(
                "Kesheng has no account for {number}. Staff can ask the quality office to add it. "
                "Students scan their lesson's QR code.",
                number=number,
            )
        if not user.active:
            raise Forbidden(
                "The account {number} is disabled. Ask the administrator.", number=number
            )
        if _is_local(user):
            raise Forbidden(
                "The account {number} opens only with its Kesheng password.", number=number
            )
        if user.password_hash:  # or it would outlast their leaving the school
            user.password_hash = None
            tokens.erase_tokens(session, user.id, [Purpose.SIGN_IN])
            audit.record(session, Staff.of(user), audit.Action.END_PASSWORD)
        user.school_number = username
        former.claim_by_school_number(session, user)
        tokens.erase_tokens(session, user.id, [Purpose.INVITATION])
        audit.record(session, Staff.of(user), audit.Action.SIGN_IN)
        return tokens.issue(session, Purpose.SIGN_IN, user)


def forget_all(database: Database) -> None:
    """Once a school stops using its sign-in, these people need invitations and can read no case."""
    with database.writing() as session:
        session.execute(update(UserRow).where(UserRow.school_number != "").values(school_number=""))


def _is_local(user: UserRow) -> bool:
    """Someone at the provider may happen to be called `admin` or `office` too."""
    if user.role is Role.ADMINISTRATOR:
        return bool(user.password_hash) or not user.uses_school_sign_in
    is_made_up = not any(map(str.isdigit, user.username))
    return is_made_up and bool(user.password_hash) and not user.uses_school_sign_in
