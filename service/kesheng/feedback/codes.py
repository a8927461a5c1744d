"""Secrets that people carry: join codes, tickets and the keys in a lesson's links."""

import hmac
import secrets
import unicodedata
from hashlib import sha256

from kesheng.store.schema import LessonRow

# Read off a projector or a slip of paper, so without the look-alikes 0, O, 1, I and L.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
CODE_LENGTH = 8


def random_code() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))


def as_issued(typed_code: str) -> str:
    """A Chinese keyboard may type full-width letters, and people add spaces and dashes."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed_code))).upper()


def keyed(lesson: LessonRow, purpose: str, value: str = "") -> str:
    """The same value gives unrelated results in different lessons, and for different purposes."""
    return hmac.new(lesson.secret_key, f"{purpose}:{value}".encode(), sha256).hexdigest()[:40]


def scan_key(lesson: LessonRow) -> str:
    """This is in the QR code, and shows that the join code was not guessed."""
    return keyed(lesson, "scan")[:10]


def kiosk_key(lesson: LessonRow) -> str:
    """This is in the link to the kiosk page, and lets one device speak for many students."""
    return keyed(lesson, "kiosk")[:20]


def tickets(lesson: LessonRow) -> list[str]:
    """Derive the lesson's tickets from its key, so that none is stored."""
    numbers = (bytes.fromhex(keyed(lesson, "ticket", str(n))) for n in range(lesson.ticket_count))
    return ["".join(ALPHABET[byte % len(ALPHABET)] for byte in n[:CODE_LENGTH]) for n in numbers]


def matches(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").encode(), expected.encode())
