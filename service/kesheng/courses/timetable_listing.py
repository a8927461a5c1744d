"""A timetable's changes in parts that can be read: the start of each, or a page of one."""

from collections.abc import Sequence
from typing import NamedTuple

from kesheng.courses.timetable_changes import CourseChange, Group, Mistake, Plan, TeacherChange
from kesheng.paging import Page, paged
from kesheng.tables.table import fold

FIRST_LINES = 8
LINES_PER_PAGE = 100

Line = CourseChange | TeacherChange | Mistake


class Part(NamedTuple):
    name: str
    total: int  # of the lines that the search found
    lines: list[Line]
    page: Page


class Listing(NamedTuple):
    totals: dict[str, int]  # of every part that has any lines
    parts: list[Part]
    chosen: str
    words: str


def listing_of(plan: Plan, chosen: str = "", words: str = "", page: int = 1) -> Listing:
    every = {name: lines for name, lines in _parts(plan).items() if lines}
    chosen, wanted, parts = chosen if chosen in every else "", fold(words), []
    for name in [chosen] if chosen else every:
        found = [each for each in every[name] if not wanted or wanted in _text(plan, each)]
        shown = paged(found, page, LINES_PER_PAGE) if chosen else paged(found, 1, FIRST_LINES)
        if found:
            parts.append(Part(name, len(found), *shown))
    return Listing({name: len(lines) for name, lines in every.items()}, parts, chosen, words)


def _parts(plan: Plan) -> dict[str, Sequence[Line]]:
    """What needs a decision comes first."""
    left = plan.left
    return {
        "courses left": [each for each in plan.courses if left and each.record.id in left],
        "accounts left": [each for each in plan.teachers if each.record.id in left],
        "mistakes": plan.mistakes,
        "unread times": plan.unread_times,
        "accounts": [each for each in plan.teachers if each.before],
        **{group.value: [each for each in plan.courses if each.group is group] for group in Group},
        "new accounts": [each for each in plan.teachers if not each.before],
    }


def _text(plan: Plan, line: Line) -> str:
    if isinstance(line, Mistake):
        about = [line.course, line.code, line.teacher, line.department]
    elif isinstance(line, TeacherChange):
        about = [f"{it.name}|{it.username}|{it.department}" for it in line[:2] if it]
    else:
        about = [
            f"{it.name}{it.section}|{it.code}|{it.department}|{it.room}|"
            f"{plan.names.get(it.teacher_id or '')}"
            for it in line[1:3]
            if it
        ]
    return fold("|".join(about))
