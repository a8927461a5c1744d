"""Tells the school's channels that cases wait, until a handler has opened each.

Whenever a case falls due, a new round begins. A channel that has not taken the latest round is
sent one message about all that wait, and is tried again until it takes it.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.cases.channels import Channel, Channels, deliver
from kesheng.cases.handling import URGENT_CONCERNS
from kesheng.cases.sending import Notice
from kesheng.settings import Settings
from kesheng.store import school_values
from kesheng.store.case_schema import CaseRow
from kesheng.store.database import Database

ALERT = jobs.Kind("alert")

REPEAT_AFTER = timedelta(minutes=30)
ROUNDS_BEFORE_ESCALATION = 3
FAILURES_BEFORE_ESCALATION = 3
# Between two messages to one channel. A bot that is sent over 20 in a minute is shut out.
SHORTEST_GAP = timedelta(minutes=1)
LONGEST_GAP = timedelta(minutes=15)

_IS_WAITING = CaseRow.alert_at.is_not(None)


def queue_due(database: Database, now: datetime) -> None:
    """Any number of servers may call it at once: the channels' lock lets one queue each message."""
    with database.reading() as session:  # mostly there is nothing to do, and no writer is held up
        if not session.scalar(select(CaseRow.id).where(_IS_WAITING).limit(1)):
            return
        channels = school_values.load(session, Channels)
        if not (channels.by_id and (_any_due(session, now) or _owed(session, channels, now))):
            return
    with database.writing() as session:
        channels = school_values.load(session, Channels)
        if _any_due(session, now):
            channels.round += 1
            _postpone_due(session, now)
        for channel in _owed(session, channels, now):
            channel.queued_at = now
            jobs.defer(session, ALERT, channel.id)
        school_values.save(session, channels)


def send_alert(database: Database, settings: Settings, channel_id: str) -> None:
    with database.reading() as session:
        channels = school_values.load(session, Channels)
        concerns = session.scalars(select(CaseRow.concerns).where(_IS_WAITING)).all()
    channel = channels.by_id.get(channel_id)
    if concerns and channel and channel.round_taken < channels.round:
        notice = _notice(concerns, channel.link_to(settings, "/office/cases"))
        deliver(database, channel, notice, alert_round=channels.round)


def _notice(concerns: Sequence[Sequence[str]], link: str) -> Notice:
    """It says nothing of what or whom, since the accused may be in the chat group."""
    text = f"有 {len(concerns)} 件学生反映等待查看。"
    if any(map(URGENT_CONCERNS.intersection, concerns)):
        return Notice("紧急：有学生反映待查看", f"{text}其中可能涉及人身安全，请立即处理。", link)
    return Notice("有学生反映待查看", f"{text}请个案处理人登录查看。", link)


def _is_due(now: datetime) -> ColumnElement[bool]:
    """A time that is far ahead was set while the clock was wrong."""
    return (CaseRow.alert_at <= now) | (CaseRow.alert_at > now + 2 * REPEAT_AFTER)


def _any_due(session: Session, now: datetime) -> bool:
    return session.scalar(select(CaseRow.id).where(_is_due(now)).limit(1)) is not None


def _postpone_due(session: Session, now: datetime) -> None:
    """All that wait repeat together. The condition skips a case that was opened meanwhile."""
    next_repeat = session.scalar(select(func.min(CaseRow.alert_at)).where(~_is_due(now)))
    session.execute(
        update(CaseRow)
        .where(_is_due(now))
        .values(alert_at=next_repeat or now + REPEAT_AFTER, alerts_sent=CaseRow.alerts_sent + 1)
    )


def _owed(session: Session, channels: Channels, now: datetime) -> list[Channel]:
    """Return the channels that lack the latest round, and may be tried now."""
    most_rounds = session.scalar(select(func.max(CaseRow.alerts_sent)).where(_IS_WAITING))
    if most_rounds is None:
        return []
    ordinary = [each for each in channels.by_id.values() if not each.for_escalation]
    is_escalated = most_rounds > ROUNDS_BEFORE_ESCALATION or all(
        each.failures >= FAILURES_BEFORE_ESCALATION for each in ordinary
    )
    queue = jobs.unfinished(session).c
    queued = set(session.scalars(select(queue.subject).where(queue.kind == ALERT.name)))
    return [
        each
        for each in (channels.by_id.values() if is_escalated else ordinary)
        if each.round_taken < channels.round and each.id not in queued and _has_rested(each, now)
    ]


def _has_rested(channel: Channel, now: datetime) -> bool:
    gap = min(SHORTEST_GAP * max(1, channel.failures), LONGEST_GAP)
    return channel.queued_at is None or abs(now - channel.queued_at) >= gap
