"""Secrets that people carry: join codes, tickets and the keys in a lesson's links."""

import hmac
import secrets
import unicodedata
from datetime import timedelta
from hashlib import sha256
from typing import Protocol

from kesheng.store.schema import LessonRow, utc_now

# Read off a projector or a slip of paper, so without the look-alikes 0, O, 1, I and L.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
CODE_LENGTH = 8
TYPED_KEY_LENGTH = 4  # of the screen key, which the QR code holds whole
SCREEN_KEY_STEP = timedelta(seconds=30)
KIOSK_LINK_STEP = timedelta(minutes=5)
STEPS_OF_GRACE = 2


class Keyed(Protocol):
    """A lesson, or a questionnaire's poll of one course, derives its secrets from its own key."""

    @property
    def secret_key(self) -> bytes: ...

    @property
    def ticket_count(self) -> int: ...


def random_code() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))


def as_issued(typed_code: str) -> str:
    """A Chinese keyboard may type full-width letters, and people add spaces and dashes."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed_code))).upper()


def split_typed(typed_code: str) -> tuple[str, str | None]:
    """Return the join code, and the start of the screen key if one follows it."""
    code = as_issued(typed_code)
    has_key = len(code) == CODE_LENGTH + TYPED_KEY_LENGTH
    return (code[:CODE_LENGTH], code[CODE_LENGTH:]) if has_key else (code, None)


def keyed(lesson: Keyed, purpose: str, value: str = "") -> str:
    """The same value gives unrelated results in different lessons, and for different purposes."""
    return hmac.new(lesson.secret_key, f"{purpose}:{value}".encode(), sha256).hexdigest()[:40]


def scan_key(lesson: LessonRow) -> str:
    """This is in the QR code, and shows that the join code was not guessed."""
    return keyed(lesson, "scan")[:10]


def recent_screen_keys(lesson: LessonRow) -> list[str]:
    """A rotating code shows the first of these, and admits by any."""
    return _recent(lesson, "screen", SCREEN_KEY_STEP)


def entry_pass(lesson: LessonRow, phone: str) -> str:
    return keyed(lesson, "pass", phone)[:20]


def ballot(lesson: Keyed, phone: str) -> str:
    """This shows that an enrolled student signed in on this phone, but not which."""
    return keyed(lesson, "ballot", phone)[:20]


def kiosk_key(lesson: LessonRow) -> str:
    """This is in a kiosk's cookie, and lets one device speak for many students."""
    return keyed(lesson, "kiosk")[:20]


def recent_kiosk_links(lesson: LessonRow) -> list[str]:
    """These soon expire, since the tablet's history keeps the one that opened it."""
    return _recent(lesson, "kiosk link", KIOSK_LINK_STEP)


def tickets(lesson: Keyed) -> list[str]:
    """Derive the lesson's tickets from its key, so that none is stored."""
    return [_readable(keyed(lesson, "ticket", str(n))) for n in range(lesson.ticket_count)]


def matches(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").encode(), expected.encode())


def _recent(lesson: LessonRow, purpose: str, step: timedelta) -> list[str]:
    now = (utc_now() - lesson.opened_at) // step
    return [_readable(keyed(lesson, purpose, str(now - ago))) for ago in range(STEPS_OF_GRACE + 1)]


def _readable(key: str) -> str:
    return "".join(ALPHABET[byte % len(ALPHABET)] for byte in bytes.fromhex(key)[:CODE_LENGTH])
