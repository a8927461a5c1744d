"""A merged account's private recordings and drafts, which are locked until its owner claims them.

A merge is only an administrator's word that two accounts are one person's. Nothing here tells
whether an account had anything private.
"""

from collections.abc import Sequence

from sqlalchemy import exists, or_, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit, sign_in, users
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.accounts.throttle import Throttle
from kesheng.errors import BadInput, NotFound
from kesheng.store.database import Database
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import AuditRow, FormerAccountRow, UserRow
from kesheng.store.speech_schema import LectureRow


def remember(session: Session, going: UserRow, kept: UserRow) -> None:
    """Keep what can prove the account someone's, if it was ever used."""
    signs_of_use = (
        exists().where(AuditRow.user_id == going.id, AuditRow.action == audit.Action.SIGN_IN),
        exists().where(ObservationRow.author_id == going.id),
        exists().where(LectureRow.uploader_id == going.id),
    )
    if session.scalar(select(or_(*signs_of_use))):
        proofs = {"password_hash": going.password_hash, "school_number": going.school_number}
        session.add(
            FormerAccountRow(id=going.id, kept_id=kept.id, username=going.username, **proofs)
        )


def pass_on(session: Session, going_id: str, kept_id: str) -> None:
    """Move its observations, with the drafts locked, and those of its lectures that are open."""
    observations = update(ObservationRow).filter_by(author_id=going_id)
    drafts = observations.filter_by(shared_at=None, former_author_id=None)
    session.execute(drafts.values(former_author_id=going_id))
    session.execute(observations.values(author_id=kept_id))
    open_lectures = update(LectureRow).filter_by(uploader_id=going_id, is_private=False)
    session.execute(open_lectures.values(uploader_id=kept_id))


def unclaimed(database: Database, staff: Staff) -> Sequence[FormerAccountRow]:
    with database.reading() as session:
        return _merged_into(session, staff.user_id)


def claim_by_password(
    database: Database,
    throttle: Throttle,
    staff: Staff,
    former_id: str,
    password: str,
    address: str,
) -> None:
    former = next((each for each in unclaimed(database, staff) if each.id == former_id), None)
    if former is None:
        raise BadInput("No such merged account is locked. It may have been unlocked already.")
    with sign_in.checking_password(throttle, former.username, address):
        if not sign_in.is_password(former.password_hash, password):
            raise BadInput("That is not the former account's password.")
    with database.writing() as session:
        users.lock_accounts(session)
        _unlock(session, staff, _merged_into(session, staff.user_id, id=former_id))


def claim_by_school_number(session: Session, user: UserRow) -> None:
    """The school has just confirmed the user's number, and the caller has locked the accounts."""
    same = _merged_into(session, user.id, school_number=user.school_number)
    _unlock(session, Staff.of(user), same)


def unlock_on_the_server(database: Database, username: str, former_username: str) -> None:
    """This needs no proof, since whoever runs a command there can read the database anyway."""
    kept = users.find_user(database, COMMAND_LINE, username)
    with database.writing() as session:
        users.lock_accounts(session)
        named = _merged_into(session, kept.id, username=users.as_username(former_username))
        if not named:
            raise NotFound("No such merged account is locked. It may have been unlocked already.")
        _unlock(session, COMMAND_LINE, named)


def _merged_into(
    session: Session, kept_id: str | None, **columns: str
) -> Sequence[FormerAccountRow]:
    query = select(FormerAccountRow).filter_by(kept_id=kept_id, **columns)
    return session.scalars(query.order_by(FormerAccountRow.username)).all()


def _unlock(session: Session, staff: Staff, accounts: Sequence[FormerAccountRow]) -> None:
    for former in accounts:
        drafts = update(ObservationRow).filter_by(former_author_id=former.id)
        session.execute(drafts.values(former_author_id=None))
        recordings = update(LectureRow).filter_by(uploader_id=former.id)
        session.execute(recordings.values(uploader_id=former.kept_id))
        kept = session.get_one(UserRow, former.kept_id)
        subject = f"{former.username} → {users.label(kept)}"
        audit.record(session, staff, audit.Action.UNLOCK_FORMER_ACCOUNT, subject)
        session.delete(former)
