"""Where a message can go: a chat group's bot, a webhook or a mailbox, checked as IT types them."""

import re
import unicodedata
from enum import StrEnum
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from kesheng.accounts.names import visible
from kesheng.errors import BadInput

MAX_TYPED_CHARACTERS = 1000


class Service(StrEnum):
    WECOM = "WeCom"
    DINGTALK = "DingTalk"
    FEISHU = "Feishu"
    WEBHOOK = "Webhook"
    EMAIL = "Email"


# A bot is known by its path, since a private installation of its service has a host of its own.
_BOT_PATHS = {
    Service.WECOM: r"/cgi-bin/webhook/send\?(.*&)?key=[\w-]+(&.*)?",
    Service.DINGTALK: r"/robot/send\?(.*&)?access_token=[\w-]+(&.*)?",
    Service.FEISHU: r"/open-apis/bot/v2/hook/[\w-]+",
}
BOTS = tuple(_BOT_PATHS)
_BOT_HOSTS = ("qyapi.weixin.qq.com", "oapi.dingtalk.com", "open.feishu.cn")
_HOST = r"([\w-]{1,63}\.)*[\w-]{1,63}"
_URL = re.compile(rf"(?i:https?)://([\w%.:~-]+@)?{_HOST}(:\d{{1,5}})?([/?].*)?", re.ASCII)
_MAILBOX = re.compile(r"[\w.+-]+@([\w-]+\.)+[\w-]+", re.ASCII)
_KEY = re.compile(r"[\w-]{16,}")


class Webhook(BaseModel):
    model_config = ConfigDict(frozen=True)

    service: Service
    url: str = Field(repr=False)
    secret: str = Field(repr=False)  # for signing, or empty
    recipient: str = ""  # a staff number, for the school's own message service

    @property
    def label(self) -> str:
        """It tells addresses apart, and cannot be used to post."""
        keys = _KEY.findall(urlsplit(self.url).path + "?" + urlsplit(self.url).query)
        return f"{urlsplit(self.url).hostname}/…{keys[-1][-4:] if keys else ''}"

    @property
    def secrets(self) -> list[str]:
        return [self.url, self.secret, *_KEY.findall(self.url)]


class Mailbox(BaseModel):
    model_config = ConfigDict(frozen=True)

    service: Service = Service.EMAIL
    host: str
    port: int
    user: str
    password: str = Field(repr=False)
    sender: str
    recipient: str

    @property
    def label(self) -> str:
        return self.recipient

    @property
    def secrets(self) -> list[str]:
        return [self.password]


Destination = Webhook | Mailbox


def checked_webhook(url: str, secret: str = "") -> Webhook:
    url, secret = _without_spaces(url), _without_spaces(secret)
    if not (url.isascii() and _URL.fullmatch(url)):
        raise BadInput("Paste the whole address, from https:// to its end.")
    parts = urlsplit(url)
    path = f"{parts.path}?{parts.query}".rstrip("/?")
    bots = (bot for bot, pattern in _BOT_PATHS.items() if re.fullmatch(pattern, path))
    service = next(bots, Service.WEBHOOK)
    if parts.hostname in _BOT_HOSTS and (service is Service.WEBHOOK or parts.scheme != "https"):
        raise BadInput("This is not a group bot's whole address. Copy it again from the bot.")
    if secret and service not in (Service.DINGTALK, Service.FEISHU):
        raise BadInput("Only DingTalk and Feishu have a signing secret. Leave it empty.")
    return Webhook(service=service, url=url, secret=secret)


def checked_mailboxes(
    host: str, port: str, user: str, password: str, sender: str, recipients: str
) -> list[Mailbox]:
    """Each recipient stands alone, so that retrying for one sends the others no copies."""
    host, port, user, sender = map(_without_spaces, (host, port, user, sender))
    password, sender = password.strip(), sender or user
    if not re.fullmatch(_HOST, host, re.ASCII):
        raise BadInput("Write the mail server's name alone, such as smtp.example.edu.cn.")
    if not (re.fullmatch(r"\d{1,5}", port) and 0 < int(port) < 2**16):
        raise BadInput("The port is a number, usually 465, 587 or 25.")
    if bool(user) != bool(password):
        raise BadInput("Give both the user and the password, or neither.")
    if not (user + password).isascii():
        raise BadInput("The user and the password cannot have Chinese characters or punctuation.")
    if not _MAILBOX.fullmatch(sender):
        raise BadInput("Give the sender's email address.")
    if not (addresses := re.findall(r"[^\s,;，；、]+", visible(recipients))):
        raise BadInput("Give at least one recipient.")
    return [
        Mailbox(
            host=host, port=int(port), user=user, password=password, sender=sender, recipient=each
        )
        for each in dict.fromkeys(map(checked_recipient, addresses))
    ]


def checked_recipient(typed: str) -> str:
    """A Chinese keyboard may type a full-width @."""
    address = unicodedata.normalize("NFKC", _without_spaces(typed))
    if not _MAILBOX.fullmatch(address):
        raise BadInput("{typed} is not an email address.", typed=typed)
    return address


def _without_spaces(typed: str) -> str:
    if len(typed) > MAX_TYPED_CHARACTERS:
        raise BadInput("This may have at most {limit} characters.", limit=MAX_TYPED_CHARACTERS)
    return visible(typed).replace(" ", "")
