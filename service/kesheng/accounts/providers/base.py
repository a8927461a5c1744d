"""What CAS and OpenID Connect have in common."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from kesheng.errors import Forbidden, Unavailable
from kesheng.settings import Settings

CALLBACK_PATH = "/sign-in/callback"
PATIENCE_S = 10.0


@dataclass(frozen=True)
class Attempt:
    """The browser keeps this while it is at the provider, which ties the answer to that browser."""

    afresh: bool  # whether a session that the provider already has is not enough
    state: str = field(default_factory=lambda: secrets.token_hex(16))
    nonce: str = field(default_factory=lambda: secrets.token_hex(16))
    code_verifier: str = field(default_factory=lambda: secrets.token_hex(32))


class Provider(Protocol):
    def sign_in_url(self, attempt: Attempt) -> str: ...

    def number(self, attempt: Attempt, answer: Mapping[str, str]) -> str:
        """Have the provider confirm the query that the browser came back with."""

    def sign_out_url(self) -> str | None: ...

    def check(self) -> None:
        """Raise unless the provider speaks its protocol, and accepts what can be tried alone."""


def callback_url(settings: Settings) -> str:
    """Never from the request: a forged Host would let in a ticket that was for another site."""
    return f"{settings.public_url}{CALLBACK_PATH}"


def refusal() -> Forbidden:
    return Forbidden("The school did not confirm this sign-in. It may have been used or cancelled.")


def silence() -> Unavailable:
    return Unavailable("The school's sign-in does not answer. Try again shortly.")


def nonsense() -> Unavailable:
    return Unavailable("The school's sign-in gave an answer that cannot be used.")


def number_in(attributes: Mapping[str, Any], name: str) -> str:
    value = attributes.get(name)
    if isinstance(value, list) and len(value) == 1:
        (value,) = value
    if type(value) not in (str, int) or not str(value).strip():
        raise Forbidden(
            "The school's sign-in gave no single number under “{name}”. Tell the administrator.",
            name=name,
        )
    return str(value).strip()
