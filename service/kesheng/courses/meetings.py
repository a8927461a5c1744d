"""When and where a class meets, and the one way in which that is written down.

A course stores this text, its teacher edits it, and `meeting_text` reads it back unchanged.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date, time
from itertools import groupby
from typing import NamedTuple

from kesheng.errors import BadInput

WEEKDAYS = "一二三四五六日"
MAX_WEEK, MAX_PERIOD = 30, 20
MAX_MEETINGS = 100

_ALTERNATE_WEEKS = [frozenset(range(first, MAX_WEEK + 1, 2)) for first in (1, 2)]


class Periods(NamedTuple):
    first: int
    last: int

    def __str__(self) -> str:
        return f"第{_span(*self)}节"


class Hours(NamedTuple):
    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"


class Meeting(NamedTuple):
    """It is held on a weekday of some weeks, or else on dates."""

    span: Periods | Hours
    weekday: int | None = None  # 0 is Monday
    weeks: frozenset[int] = frozenset()  # none stands for all of the term
    dates: frozenset[date] = frozenset()
    room: str = ""

    @property
    def lasts_all_term(self) -> bool:
        return not self.weeks or self.weeks in _ALTERNATE_WEEKS

    def __str__(self) -> str:
        if self.weekday is None:
            days = ",".join(map(str, sorted(self.dates)))
        else:
            days = f"{_weeks(self.weeks)} 周{WEEKDAYS[self.weekday]}"
        return f"{days} {self.span}" + (f" @{self.room}" if self.room else "")


def written(meetings: Iterable[Meeting]) -> str:
    """Give a line to each. Those that differ only in their weeks or dates share one."""
    alike = defaultdict(list)
    for meeting in meetings:
        alike[Meeting(meeting.span, meeting.weekday, room=meeting.room)].append(meeting)
    if len(alike) > MAX_MEETINGS:
        raise BadInput("A course can have at most {limit} different times.", limit=MAX_MEETINGS)
    joined = (
        first._replace(
            weeks=frozenset(w for it in group for w in it.weeks if all(e.weeks for e in group)),
            dates=frozenset(day for it in group for day in it.dates),
        )
        for first, group in alike.items()
    )
    return "\n".join(map(str, sorted(joined, key=_order)))


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and last of each unbroken run."""
    groups = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in groups)]


def _weeks(weeks: Collection[int]) -> str:
    if not weeks:
        return "每周"
    first, last = min(weeks), max(weeks)
    if len(weeks) > 2 and sorted(weeks) == list(range(first, last + 1, 2)):
        parity = "单" if first % 2 else "双"
        return f"{parity}周" if weeks in _ALTERNATE_WEEKS else f"{first}-{last}周({parity})"
    return ",".join(_span(*run) for run in runs(weeks)) + "周"


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _order(meeting: Meeting) -> tuple[object, ...]:
    when = min(meeting.dates, default=date.min), meeting.weekday or 0
    return *when, isinstance(meeting.span, Hours), meeting.span, str(meeting)
