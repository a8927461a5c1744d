"""Where one teacher's messages go. Each travels by a channel that the school has set.

The server connects only to hosts that an administrator gave, whatever a teacher types.
"""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from pydantic import BaseModel
from sqlalchemy import update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.accounts.throttle import TEST_MESSAGES_FOR_A_USER, Throttle
from kesheng.cases.channels import Channel, all_channels
from kesheng.cases.destinations import (
    BOTS,
    Destination,
    Mailbox,
    Service,
    Webhook,
    checked_recipient,
    checked_webhook,
)
from kesheng.cases.sending import Notice, send
from kesheng.errors import BadInput, Conflict, Message, Throttled
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.notice_schema import TeacherAddressRow
from kesheng.store.schema import UserRow, utc_now

_NO_CHANNEL = Message.of("The school no longer sends messages this way. Choose another.")


class Address(BaseModel):
    """This is a mailbox, a bot in the teacher's own group, or the school's message service."""

    service: Service
    email: str = ""
    bot: Webhook | None = None

    @property
    def label(self) -> str:
        return self.bot.label if self.bot else self.email

    def travels_by(self, channel: Channel) -> bool:
        theirs = channel.destination
        if theirs.service is not self.service or not _can_reach_one(channel):
            return False
        if self.bot and isinstance(theirs, Webhook):
            return urlsplit(self.bot.url.lower())[:2] == urlsplit(theirs.url.lower())[:2]
        return True


@dataclass(frozen=True)
class Choice:
    offered: list[Service]
    address: Address | None = None
    last_tried_at: datetime | None = None
    failure: Message | None = None


def read_choice(database: Database, staff: Staff) -> Choice:
    with database.reading() as session:
        channels, row = all_channels(session), session.get(TeacherAddressRow, staff.user_id)
    usable = {each.destination.service for each in channels if _can_reach_one(each)}
    offered = [service for service in Service if service in usable]
    if row is None:
        return Choice(offered)
    address = Address.model_validate(row.address)
    failure = row.failure if any(map(address.travels_by, channels)) else _NO_CHANNEL
    return Choice(offered, address, row.last_tried_at, failure)


def typed_address(service: Service, typed: str, secret: str = "") -> Address:
    if service is Service.EMAIL:
        return Address(service=service, email=checked_recipient(typed))
    return Address(service=service, bot=checked_webhook(typed, secret) if service in BOTS else None)


def save_address(database: Database, staff: Staff, address: Address) -> bool:
    """Return whether it is new."""
    with database.writing() as session:
        user = get_row(session, UserRow, str(staff.user_id))
        is_a_bot = address.bot is None or address.bot.service is address.service
        if not (user and is_a_bot and any(map(address.travels_by, all_channels(session)))):
            raise BadInput("This address is not of a service that the school uses.")
        stored = address.model_dump(mode="json")
        if (row := session.get(TeacherAddressRow, user.id)) and row.address == stored:
            return False
        session.merge(
            TeacherAddressRow(user_id=user.id, address=stored, last_tried_at=None, failure=None)
        )
        audit.record(session, staff, audit.Action.START_NOTICES, Message(address.service))
        return True


def remove_address(database: Database, staff: Staff) -> None:
    with database.writing() as session:
        if row := get_row(session, TeacherAddressRow, str(staff.user_id)):
            session.delete(row)
            audit.record(session, staff, audit.Action.STOP_NOTICES)


def pass_on(session: Session, going_id: str, kept_id: str) -> None:
    """Of two accounts that are merged, the one that stays keeps an address of its own."""
    if session.get(TeacherAddressRow, kept_id) is None:
        session.execute(
            update(TeacherAddressRow).filter_by(user_id=going_id).values(user_id=kept_id)
        )


def send_test(
    database: Database, settings: Settings, throttle: Throttle, staff: Staff
) -> Message | None:
    """Return why the test was not taken, or None."""
    if read_choice(database, staff).address is None:
        raise Conflict("This address has been removed.")
    try:
        throttle.spend(TEST_MESSAGES_FOR_A_USER, str(staff.user_id))
    except Throttled:
        return Message.of("You have sent many tests. Wait a few minutes.")
    text = "您的课次结束反馈后，通知会发到这里。请确认下面的链接可以打开。"
    return tell(database, settings, str(staff.user_id), Notice("测试消息", text, "/courses"))


def tell(database: Database, settings: Settings, user_id: str, notice: Notice) -> Message | None:
    """Send a notice whose link is a path, and keep the result. Return why it failed, or None.

    Someone who has no address or is disabled is sent nothing, and that is no failure.
    """
    with database.reading() as session:
        row, user = session.get(TeacherAddressRow, user_id), session.get(UserRow, user_id)
        channels = all_channels(session)
    if not (row and user and user.active):
        return None
    address = Address.model_validate(row.address)
    # A teacher's failure is kept off the channel, where it would escalate the school's alerts.
    carriers = sorted(filter(address.travels_by, channels), key=lambda each: each.failures)
    failure: Message | None = _NO_CHANNEL
    if carriers:
        notice = notice._replace(link=carriers[0].link_to(settings, notice.link))
        failure = send(_destination(address, carriers[0], user), notice)
    with database.writing() as session:
        stored = get_row(session, TeacherAddressRow, user_id)
        if stored and stored.address == row.address:
            stored.last_tried_at, stored.failure = utc_now(), failure
    return failure


def _can_reach_one(channel: Channel) -> bool:
    return channel.destination.service is not Service.WEBHOOK or channel.reaches_teachers


def _destination(address: Address, channel: Channel, user: UserRow) -> Destination:
    recipient = address.email if isinstance(channel.destination, Mailbox) else user.username
    return address.bot or channel.destination.model_copy(update={"recipient": recipient})
