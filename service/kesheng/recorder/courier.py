"""Empty the spool: send each comment to its own lesson, as soon as its server will have it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from kesheng.errors import BadInput, Conflict, Forbidden, KeshengError, NotFound, Unavailable
from kesheng.recorder.client import Client, Destination, ServerUnavailable
from kesheng.recorder.spool import KEEP_DAYS, Spool, SpooledComment

_MAX_BACK_OFF_S = 15
_CHECK_LESSON_EVERY_S = 15


@dataclass(frozen=True, slots=True)
class _Retry:
    cause: str
    back_off_s: float
    retry_at_s: float


class Courier:
    """Delivers one lesson's comments, and also those that earlier runs left for other lessons."""

    def __init__(
        self,
        spool: Spool,
        client: Client,
        say: Callable[[str], None],
        clock_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self.sent_count = 0
        self.refusal: KeshengError | None = None  # why the lesson takes no more from this recorder
        self._spool, self._client, self._say, self._clock_s = spool, client, say, clock_s
        self._retries: dict[Destination, _Retry] = {}
        self._check_lesson_at_s = clock_s() + _CHECK_LESSON_EVERY_S

    def deliver(self, *, last_chance: bool = False) -> None:
        """Send the comments that are due a try or, on the last chance, all that are waiting."""
        if stale_count := self._spool.erase_stale():
            self._say(f"Erased {stale_count} that were damaged or had waited {KEEP_DAYS} days.")
        comments = self._spool.waiting()
        # This lesson first: another's server may take long to fail.
        own = self._client.destination
        comments.sort(key=lambda comment: self._client_for(comment).destination != own)
        failed = set()
        for comment in comments:
            client = self._client_for(comment)
            is_due = last_chance or self._is_due(client.destination)
            if is_due and client.destination not in failed and not self._send(client, comment):
                failed.add(client.destination)

    def watch_lesson(self) -> None:
        """Ask now and then if the lesson is still open, so that nobody speaks in vain."""
        destination = self._client.destination
        if self._clock_s() < self._check_lesson_at_s or not self._is_due(destination):
            return
        self._check_lesson_at_s = self._clock_s() + _CHECK_LESSON_EVERY_S
        try:
            self._client.join()
        except Unavailable as error:
            self._retry_later(destination, error)
        except KeshengError as error:
            self.refusal = error
        else:
            self._recover(destination)

    def _client_for(self, comment: SpooledComment) -> Client:
        """Return a comment's client. This run's token and certificate go to its server alone."""
        own = self._client.destination
        if comment.destination.server != own.server:
            return Client(comment.destination)
        same_server = own.model_copy(update={"join_code": comment.destination.join_code})
        return Client(same_server, self._client.token)

    def _send(self, client: Client, comment: SpooledComment) -> bool:
        """Try to send a comment, and return whether it has left the spool."""
        destination = client.destination
        is_own = destination == self._client.destination
        try:
            client.send(comment.audio(), comment.key)
        except (Unavailable, Forbidden) as error:
            if is_own and isinstance(error, Forbidden):
                self.refusal = error
            else:
                self._retry_later(destination, error)
            return False
        except (Conflict, NotFound, BadInput) as error:
            comment.erase()
            self._say(f"Erased a comment that can never reach {destination.join_code}: {error}")
            if is_own and not isinstance(error, BadInput):
                self.refusal = error
        except FileNotFoundError:
            pass  # another recorder has sent it
        else:
            comment.erase()
            if is_own:
                self.sent_count += 1
                self._check_lesson_at_s = self._clock_s()  # a closed lesson takes it too
            self._recover(destination)
            self._say(f"Sent a comment to {destination.join_code}.")
        return True

    def _is_due(self, destination: Destination) -> bool:
        retry = self._retries.get(destination)
        return retry is None or self._clock_s() >= retry.retry_at_s

    def _retry_later(self, destination: Destination, error: KeshengError) -> None:
        last = self._retries.get(destination)
        if last is None or last.cause != str(error):
            self._say(f"{error} Comments for {destination.join_code} wait on this computer.")
        back_off_s = min(2 * last.back_off_s, _MAX_BACK_OFF_S) if last else 1
        wait_s = max(back_off_s, error.retry_after_s if isinstance(error, ServerUnavailable) else 0)
        self._retries[destination] = _Retry(str(error), back_off_s, self._clock_s() + wait_s)

    def _recover(self, destination: Destination) -> None:
        if self._retries.pop(destination, None):
            self._say(f"{destination.server} answers again.")
