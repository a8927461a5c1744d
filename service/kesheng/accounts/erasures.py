"""What retention erases is counted in the audit log. No entry says whose it was."""

import logging
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts.audit import PAGE_SIZE, Action
from kesheng.store.locks import lock_name
from kesheng.store.schema import AuditRow, utc_now

log = logging.getLogger(__name__)

ACTOR = "(retention)"
ONE_ENTRY_FOR = timedelta(hours=1)  # or a busy term would bury what people did


def count_one(session: Session, action: Action) -> None:
    """Call it last in the transaction that erases."""
    lock_name(session, ACTOR)
    now, newest_id = utc_now(), select(func.max(AuditRow.id)).scalar_subquery()
    is_recent = (AuditRow.id > newest_id - PAGE_SIZE) & AuditRow.at.between(
        now - ONE_ENTRY_FOR, now
    )
    same = select(AuditRow).filter_by(actor=ACTOR, action=action.value)
    if entry := session.scalar(same.where(is_recent)):
        entry.subject = str(int(entry.subject) + 1)
    else:
        session.add(AuditRow(actor=ACTOR, action=action.value, subject="1"))
        log.warning("Retention %s. The audit log counts them.", action.value)
