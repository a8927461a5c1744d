"""Slows down guessing. Only failures count."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kesheng.classroom.tallies import Tallies
from kesheng.errors import KeshengError, Throttled

ADMITTED_FOR_S = 12 * 3600


@dataclass(frozen=True)
class Allowance:
    name: str
    failures: int
    window_s: int


JOIN_CODES_FROM_AN_ADDRESS = Allowance("codes", failures=30, window_s=60)
PASSWORDS_FOR_A_USER = Allowance("user", failures=10, window_s=300)
PASSWORDS_FROM_AN_ADDRESS = Allowance("passwords", failures=100, window_s=300)


class Throttle:
    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies

    @contextmanager
    def guessing(self, allowance: Allowance, who: str) -> Iterator[None]:
        """Refuse if the allowance is spent. A block that raises counts as a failure."""
        key = f"{allowance.name}/{who}"
        if self._tallies.has_reached(key, allowance.failures):
            raise Throttled("Too many wrong tries. Wait a few minutes.", allowance.window_s)
        try:
            yield
        except KeshengError:
            self._tallies.add(key, allowance.window_s)
            raise

    def admit(self, address: str, join_code: str) -> None:
        self._tallies.add(f"admitted/{address}/{join_code}", ADMITTED_FOR_S)

    def has_admitted(self, address: str, join_code: str) -> bool:
        return self._tallies.has_reached(f"admitted/{address}/{join_code}", 1)
