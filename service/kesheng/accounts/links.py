"""The one-time link at which someone chooses a password, and who may make it for whom.

A link is derived from a secret that only its maker's browser has. So that browser can show it
again, while the database holds no link that works.
"""

import hmac
from base64 import urlsafe_b64encode

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit, tokens
from kesheng.accounts.staff import MANAGERS, Staff
from kesheng.errors import Forbidden
from kesheng.store.references import COURSE_IS_ON_RECORD
from kesheng.store.schema import AuditRow, CourseRow, Purpose, Role, TokenRow, UserRow, random_id


def invitable_by(staff: Staff) -> ColumnElement[bool]:
    """A link opens an account. So the head's is only for a new teacher, wholly under them."""
    staff.require(*MANAGERS)
    is_invitable: ColumnElement[bool] = UserRow.active.is_(True)
    if staff.is_administrator:
        return is_invitable
    has_signed_in = exists().where(
        AuditRow.user_id == UserRow.id, AuditRow.action == audit.Action.SIGN_IN
    )
    is_invitable &= (UserRow.role == Role.TEACHER) & ~UserRow.handles_cases
    is_invitable &= UserRow.password_hash.is_(None) & ~has_signed_in
    if staff.departments:
        is_invitable &= UserRow.department.in_(staff.departments)
        for teacher_id in CourseRow.teacher_id, CourseRow.colleague_id:
            is_elsewhere = CourseRow.department.not_in(staff.departments) & COURSE_IS_ON_RECORD
            is_invitable &= ~exists().where(teacher_id == UserRow.id, is_elsewhere)
    return is_invitable


def may_invite(session: Session, staff: Staff, user_id: str | None) -> bool:
    invitable = select(UserRow.id).filter_by(id=user_id).where(invitable_by(staff))
    return session.scalar(invitable) is not None


def maker_of(staff: Staff) -> str:
    """Return what a link keeps as its name, for `is_in_force`."""
    return "" if staff.is_administrator else str(staff.user_id)


def is_in_force(session: Session, link: TokenRow) -> bool:
    """The head's link lapses once they could not make it, as when its teacher is promoted."""
    if link.purpose is not Purpose.INVITATION or not link.name:
        return True
    maker = session.get(UserRow, link.name)
    is_manager = maker and maker.active and maker.role in MANAGERS
    return bool(maker and is_manager and may_invite(session, Staff.of(maker), link.user_id))


def issue(session: Session, staff: Staff, user: UserRow, secret: str) -> str:
    """Return a new link's token, and end the user's earlier one."""
    if not may_invite(session, staff, user.id):
        raise Forbidden("Only an administrator can make a link for this person.")
    tokens.erase_tokens(session, user.id, [Purpose.INVITATION])
    token = _derived(secret or tokens.new_token(), link_id := random_id())
    columns = tokens.columns_of(token, Purpose.INVITATION, user, maker_of(staff))
    session.add(TokenRow(id=link_id, **columns))
    audit.record(session, staff, audit.Action.INVITE, user.username)
    return token


def made_with(session: Session, user: UserRow, secret: str) -> str | None:
    """Return the token of the user's link, if it still works and was made with this secret."""
    theirs = select(TokenRow.id).filter_by(user_id=user.id, purpose=Purpose.INVITATION)
    token = _derived(secret, session.scalar(theirs) or "")
    link = tokens.look_up(session, token, Purpose.INVITATION)
    return token if link and is_in_force(session, link) else None


def _derived(secret: str, link_id: str) -> str:
    mac = hmac.digest(secret.encode(), link_id.encode(), "sha256")
    return f"ks_{urlsafe_b64encode(mac).decode().rstrip('=')}"
