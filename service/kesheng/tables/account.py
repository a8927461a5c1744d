"""What was read of a file, which a page or a command shows before any result."""

from dataclasses import dataclass
from enum import StrEnum

from kesheng.errors import Message


class Use(StrEnum):
    """A use is what a column was read as. Its value is its name in English."""

    LEFT_OUT = "left out"
    COMMENTS = "comments"
    LIKED = "liked"
    TO_IMPROVE = "to improve"
    SUGGESTIONS = "suggestions"
    TEACHER = "teacher"
    COURSE = "course"
    COURSE_KIND = "kind of course"
    TERM = "term"
    GROUP = "group"
    ITEM = "item"
    REVERSED = "item scored in reverse"
    OVERALL = "overall grade"
    OPEN_ANSWERS = "open answers"
    RESPONDENT = "respondent"
    QUESTION = "question"
    ANSWER = "answer"
    OUTCOME = "outcome"
    FEATURE = "feature"
    STUDENT = "student number"
    NAME = "name"
    CLASS = "class"
    STATUS = "status"
    STAFF_NUMBER = "staff number"
    COURSE_CODE = "course code"
    DEPARTMENT = "department"
    YEAR = "academic year"
    CLASS_SIZE = "class size"
    ROOM = "room"
    TIMES = "times"
    WEEKS = "weeks"
    FIRST_WEEK = "first week"
    LAST_WEEK = "last week"
    PARITY = "odd or even weeks"
    WEEKDAY = "weekday"
    DATE = "date"
    PERIODS = "periods"
    LAST_PERIOD = "last period"
    PERIOD_COUNT = "number of periods"
    START = "start time"
    END = "end time"


@dataclass(frozen=True)
class ColumnUse:
    number: int  # from 1, as the user sees it
    name: str
    use: Use
    detail: Message | None = None  # its scale or unit, or why it was left out


@dataclass(frozen=True)
class Account:
    """It quotes no cell but headings and scale words, so it can be kept when the file is not."""

    sheets: tuple[str, ...]  # those that were read; none for text
    rows: Message  # how many were used, and what each stands for
    columns: tuple[ColumnUse, ...]
    notes: tuple[Message, ...] = ()  # what else was left out or joined, and why
