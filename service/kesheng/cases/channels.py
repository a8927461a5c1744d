"""The destinations that the school has set, each with the result of its last message."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.cases.destinations import Destination, Service
from kesheng.cases.sending import Notice, send
from kesheng.errors import BadInput, Conflict, Message
from kesheng.settings import Settings
from kesheng.store import school_values
from kesheng.store.database import Database
from kesheng.store.schema import Role, random_id, utc_now

MAX_CHANNELS = 30


class Channel(BaseModel):
    id: str = Field(default_factory=random_id)
    destination: Destination
    for_escalation: bool
    reaches_teachers: bool = False  # a webhook that passes a message on to the teacher named in it
    site: str  # the address by which the administrator came, for links

    # Its last result. Only the day is shown, since a time could name a report's author.
    last_day: date | None = None
    stored_failure: dict[str, Any] | None = None
    failures: int = 0  # in a row

    # How far it has come with the alerts.
    round_taken: int = 0
    queued_at: datetime | None = None

    @property
    def failure(self) -> Message | None:
        return Message.from_dict(self.stored_failure) if self.stored_failure else None

    @property
    def name(self) -> str:
        return f"{self.destination.service} {self.destination.label}"

    def link_to(self, settings: Settings, path: str) -> str:
        return (settings.public_url or self.site) + path


class Channels(BaseModel):
    by_id: dict[str, Channel] = {}
    round: int = 0  # it rises whenever an alert falls due


def list_channels(database: Database, staff: Staff) -> list[Channel]:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return all_channels(session)


def all_channels(session: Session) -> list[Channel]:
    return list(school_values.load(session, Channels).by_id.values())


def add_channels(
    database: Database,
    staff: Staff,
    destinations: Sequence[Destination],
    site: str,
    *,
    for_escalation: bool = False,
    reaches_teachers: bool = False,
) -> None:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        channels = school_values.load(session, Channels)
        if len(channels.by_id) + len(destinations) > MAX_CHANNELS:
            raise BadInput("There may be at most {limit} addresses.", limit=MAX_CHANNELS)
        for destination in destinations:
            if any(each.destination == destination for each in channels.by_id.values()):
                raise Conflict("{address} is in the list already.", address=destination.label)
            if reaches_teachers and destination.service is not Service.WEBHOOK:
                raise BadInput("A group bot cannot pass a message on. Each teacher adds their own.")
            channel = Channel(
                destination=destination,
                for_escalation=for_escalation,
                reaches_teachers=reaches_teachers,
                site=site,
            )
            channels.by_id[channel.id] = channel
            audit.record(session, staff, audit.Action.ADD_CHANNEL, channel.name)
        school_values.save(session, channels)


def remove_channel(database: Database, staff: Staff, channel_id: str) -> None:
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        channels = school_values.load(session, Channels)
        if channel := channels.by_id.pop(channel_id, None):
            audit.record(session, staff, audit.Action.REMOVE_CHANNEL, channel.name)
            school_values.save(session, channels)


def send_test(
    database: Database, settings: Settings, staff: Staff, channel_id: str
) -> Message | None:
    """Return why the test was not taken, or None."""
    found = (each for each in list_channels(database, staff) if each.id == channel_id)
    if (channel := next(found, None)) is None:
        raise Conflict("This address has been removed.")
    text = "这是管理员发出的测试，无需处理。请确认下面的链接可以打开。"
    return deliver(database, channel, Notice("测试消息", text, channel.link_to(settings, "/home")))


def deliver(
    database: Database, channel: Channel, notice: Notice, *, alert_round: int = 0
) -> Message | None:
    """Send any notice, and keep the result for the page. Return why it was not taken, or None."""
    failure = send(channel.destination, notice)
    with database.writing() as session:
        channels = school_values.load(session, Channels)
        if stored := channels.by_id.get(channel.id):
            stored.last_day = utc_now().astimezone().date()
            stored.stored_failure = asdict(failure) if failure else None
            stored.failures = stored.failures + 1 if failure else 0
            if not failure:
                stored.round_taken = max(stored.round_taken, alert_round)
            school_values.save(session, channels)
    return failure
