"""A clock that leaps ahead is not believed at once, since a closed lesson cannot be reopened."""

import logging
from datetime import datetime, timedelta

from kesheng.worker.retention import LONGEST_BREAK

log = logging.getLogger(__name__)

LEAP = timedelta(hours=1)  # between two readings
DOUBTED_FOR = timedelta(minutes=10)


class SteadyClock:
    def __init__(self) -> None:
        self._last_reading: datetime | None = None
        self._leapt_at: datetime | None = None
        self._ahead = timedelta()

    def steadied(self, reading: datetime, accepted: datetime) -> datetime:
        """Return the time to go by. `accepted` is the last that any sweep or administrator took."""
        at_start = accepted if reading - accepted > LONGEST_BREAK else reading
        step = reading - (self._last_reading or at_start)
        self._last_reading = reading
        if step > LEAP:
            self._leapt_at, self._ahead = reading, self._ahead + step
            log.warning("The clock has leapt ahead by %s.", timedelta(step.days, step.seconds))
        is_fresh = self._leapt_at and self._leapt_at <= reading < self._leapt_at + DOUBTED_FOR
        if not is_fresh or abs(reading - accepted) < LEAP:
            self._ahead = timedelta()
        return reading - self._ahead
