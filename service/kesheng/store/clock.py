"""The database's time, which is the same on every machine, whatever their own clocks say."""

from datetime import UTC, datetime, timedelta


class Clock:
    def __init__(self) -> None:
        self._behind = timedelta()

    def now(self) -> datetime:
        return datetime.now(UTC) + self._behind

    def follow(self, told: datetime, asked_at: datetime) -> None:
        """The answer was true at some moment since `asked_at`. Move no further than that proves."""
        self._behind += told - min(max(told, asked_at), self.now())


clock = Clock()
