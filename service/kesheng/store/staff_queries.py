"""Queries on users, their tokens and courses, and the audit log."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    AuditRow,
    CourseRow,
    Purpose,
    Role,
    TokenRow,
    UserRow,
)

_USERS = select(UserRow).order_by(UserRow.role, UserRow.department, UserRow.username)
_IS_NEWCOMER = UserRow.active & UserRow.password_hash.is_(None)


def all_users(session: Session) -> Sequence[UserRow]:
    return session.scalars(_USERS).all()


def newcomers(session: Session) -> Sequence[UserRow]:
    return session.scalars(_USERS.where(_IS_NEWCOMER)).all()


def user_by_username(session: Session, username: str) -> UserRow | None:
    return session.scalar(select(UserRow).filter_by(username=username))


def users_who_can_sign_in(session: Session, roles: Collection[Role]) -> Sequence[UserRow]:
    query = select(UserRow).filter_by(active=True).where(UserRow.password_hash.is_not(None))
    return session.scalars(query.where(UserRow.role.in_(roles))).all()


def tokens_for(session: Session, purposes: Collection[Purpose]) -> Sequence[TokenRow]:
    query = select(TokenRow).where(TokenRow.purpose.in_(purposes)).order_by(TokenRow.created_at)
    return session.scalars(query).all()


def token_by_digest(session: Session, digest: str) -> TokenRow | None:
    return session.scalar(select(TokenRow).filter_by(digest=digest))


def erase_tokens(session: Session, user_id: str | None, purposes: Collection[Purpose]) -> None:
    session.execute(
        delete(TokenRow).filter_by(user_id=user_id).where(TokenRow.purpose.in_(purposes))
    )


def erase_newcomers_tokens(session: Session, purpose: Purpose) -> None:
    is_theirs = TokenRow.user_id.in_(select(UserRow.id).where(_IS_NEWCOMER))
    session.execute(delete(TokenRow).filter_by(purpose=purpose).where(is_theirs))


def erase_expired_tokens(session: Session, now: datetime) -> None:
    session.execute(delete(TokenRow).where(TokenRow.expires_at <= now))


def courses_where(session: Session, **columns: str | None) -> Sequence[CourseRow]:
    query = select(CourseRow).filter_by(**columns)
    return session.scalars(
        query.order_by(CourseRow.term.desc(), CourseRow.name, CourseRow.section)
    ).all()


def all_terms(session: Session) -> Sequence[str]:
    return session.scalars(select(CourseRow.term).distinct().order_by(CourseRow.term.desc())).all()


def audit_entries(session: Session, before_id: int | None, limit: int) -> Sequence[AuditRow]:
    query = select(AuditRow).order_by(AuditRow.id.desc()).limit(limit)
    return session.scalars(query.where(AuditRow.id < before_id) if before_id else query).all()
