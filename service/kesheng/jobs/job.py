"""What a job is, and what a queue of them must do."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Subquery
from sqlalchemy.orm import Session

STEPS_IN_A_TURN = 4
PLACES_IN_AN_URGENCY = 10**8  # Procrastinate's priority has 32 bits


class Kind(NamedTuple):
    """Jobs run in the order of their urgency, turn and step. In each, the lowest goes first."""

    name: str
    urgency: int = 0
    step: int = 0

    def place(self, turn: int) -> int:
        return self.urgency * PLACES_IN_AN_URGENCY + turn * STEPS_IN_A_TURN + self.step


class Handler(NamedTuple):
    """`run` does the job for a subject's id, and `give_up` is called once all attempts failed."""

    run: Callable[[str], None]
    give_up: Callable[[str], None]


class Job(NamedTuple):
    id: int
    kind: str
    subject: str
    failed_attempts: int


class Queue(ABC):
    """A queue hands one process the jobs of some kinds. It may raise DatabaseUnavailable."""

    poll_s: float  # how often to look, when `has_news` stays unset

    def __init__(self, kinds: Collection[str]) -> None:
        self.kinds = list(kinds)
        self.has_news = threading.Event()

    @staticmethod
    @abstractmethod
    def add(session: Session, kind: str, subjects: Sequence[str], place: int) -> None:
        """Add jobs, which exist once the session's transaction has committed."""

    @staticmethod
    @abstractmethod
    def unfinished() -> Subquery:
        """Select each job's `kind`, `subject`, `attempts` that failed, and `deferred_at` in UTC."""

    @abstractmethod
    def take(self) -> Job | None:
        """Lease the first free job. No clock decides whether a job that waits is free."""

    @abstractmethod
    def finish(self, job: Job) -> None:
        """Delete the job, so that no record stays of when it came."""

    @abstractmethod
    def retry(self, job: Job) -> None:
        """Free the job, and count an attempt as failed."""

    @abstractmethod
    def renew_leases(self) -> None:
        """Tell others that this process is still at work on what it has taken."""

    @abstractmethod
    def retry_stalled(self, lease_s: float) -> None:
        """Retry the jobs whose leases were last renewed more than this long ago, or ahead."""

    def close(self) -> None:  # noqa: B027
        """Give back any connections of its own."""
