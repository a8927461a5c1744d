"""Sends one message to one destination, and believes only the service's own word that it took it.

Apprise sends the email. Its plugins for bots and webhooks are not used: those for WeCom, Feishu
and JSON take a campus portal's page for success, and Feishu's cannot sign.
"""

import base64
import hmac
import json
import logging
import re
import time
from typing import Any, NamedTuple

import requests

from kesheng.accounts.names import visible
from kesheng.cases.destinations import Destination, Mailbox, Service, Webhook
from kesheng.errors import Message, Unavailable

TIMEOUT_S = 10
MAX_REPLY_BYTES = 16_384
MAX_QUOTED_CHARACTERS = 200
KEYWORD = "课声"  # every message has it, for a bot that lets through only those with a keyword
TLS_PORTS = (465, 994)
STARTTLS_PORT = 587

_NO_TAGS = str.maketrans("<>", "＜＞")  # even in plain text, a bot reads <at> as a mention
_PAGE = re.compile(rb"(?i)<(!doctype html|html|head|body|meta|script)")

# Only its debugging lines say why a mail was refused. They are read from its result, never logged.
logging.getLogger("apprise").setLevel(logging.DEBUG)
logging.getLogger("apprise").propagate = False


class Notice(NamedTuple):
    title: str
    text: str
    link: str


def send(destination: Destination, notice: Notice) -> Message | None:
    """Call it outside any transaction. Return why it was not taken, with no secret, or None."""
    notice = notice._replace(title=f"【{KEYWORD}】{notice.title}")
    try:
        if isinstance(destination, Mailbox):
            _mail(destination, notice)
        else:
            _check_reply(destination, *_post(destination, notice))
    except Unavailable as error:
        return error.message
    return None


def _mail(mailbox: Mailbox, notice: Notice) -> None:
    from apprise import Apprise, NotifyFormat
    from apprise.plugins.email import NotifyEmail

    must_encrypt = mailbox.password or mailbox.port == STARTTLS_PORT
    mode = "ssl" if mailbox.port in TLS_PORTS else "starttls" if must_encrypt else "insecure"
    plugin = NotifyEmail(  # type: ignore[no-untyped-call]
        smtp_host=mailbox.host,
        port=mailbox.port,
        secure_mode=mode,
        user=mailbox.user,
        password=mailbox.password,
        from_addr=f"{KEYWORD} <{mailbox.sender}>",
        targets=[mailbox.recipient],
        format=NotifyFormat.TEXT,
        cto=TIMEOUT_S,
    )
    result = Apprise(plugin).notify(
        f"{notice.text}\n{notice.link}", notice.title, log_level=logging.DEBUG
    )
    if not result:
        lines = (entry.message.partition("Socket Exception: ")[2] for entry in result.logs())
        cause = _quoted(mailbox, next(filter(None, lines), result.status.name))
        raise Unavailable("The mail was not sent: {cause}", cause=cause)


def _post(hook: Webhook, notice: Notice) -> tuple[int, bytes]:
    query, payload = _request(hook, notice)
    try:
        with requests.post(
            hook.url,
            params=query,
            json=payload,
            timeout=TIMEOUT_S,
            allow_redirects=False,
            stream=True,
        ) as reply:
            body = b""
            for chunk in reply.iter_content(MAX_REPLY_BYTES):
                if len(body := body + chunk) >= MAX_REPLY_BYTES:
                    break
            return reply.status_code, body
    # Their own words would quote the address.
    except requests.exceptions.SSLError:
        raise Unavailable("Its certificate is not trusted, or it does not speak HTTPS.") from None
    except requests.Timeout:
        raise Unavailable("It did not answer in {seconds} s.", seconds=TIMEOUT_S) from None
    except (OSError, ValueError):
        raise Unavailable("It cannot be reached from the server.") from None


def _request(hook: Webhook, notice: Notice) -> tuple[dict[str, str], dict[str, Any]]:
    """Return what to add to the query, and the JSON, in the service's published format."""
    text, now_s = "\n".join(notice).translate(_NO_TAGS), int(time.time())
    if hook.service is Service.WEBHOOK:
        return {}, notice._asdict() | ({"to": hook.recipient} if hook.recipient else {})
    if hook.service is Service.FEISHU:
        signed = {"timestamp": str(now_s), "sign": _signature(f"{now_s}\n{hook.secret}", "")}
        return {}, {"msg_type": "text", "content": {"text": text}} | (signed if hook.secret else {})
    now_ms = now_s * 1000
    signed = {"timestamp": str(now_ms), "sign": _signature(hook.secret, f"{now_ms}\n{hook.secret}")}
    return signed if hook.secret else {}, {"msgtype": "text", "text": {"content": text}}


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _check_reply(hook: Webhook, status: int, body: bytes) -> None:
    reply = _json_object(body)
    code = reply.get("errcode", reply.get("code"))
    is_bot = hook.service is not Service.WEBHOOK
    # A school's own receiver need give no code, and many give 200 for success.
    is_taken = code in ((0, "0") if is_bot else (0, "0", 200, "200", None))
    if code is not None and not is_taken:
        cause = _quoted(hook, f"{code} {reply.get('errmsg', reply.get('msg', ''))}")
        raise Unavailable("It refused the message: {cause}", cause=cause)
    if not 200 <= status < 300:
        raise Unavailable("It answered with HTTP status {status}.", status=status)
    if not is_taken or (not reply and _PAGE.search(body)):
        raise Unavailable("Something else answered, such as the campus network's sign-in page.")


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _quoted(destination: Destination, words: str) -> str:
    for secret in filter(None, destination.secrets):
        words = words.replace(secret, "…")
    return visible(words)[:MAX_QUOTED_CHARACTERS]
