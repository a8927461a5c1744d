"""Which lesson a room's microphone listens for. In doubt it listens for none.

A lesson that its teacher or the timetable puts in a room displaces those that came before. One
that has only its course's room waits until they have closed. A lesson that another has followed
never gets the room back by itself, since its class has left.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from kesheng.accounts.names import visible
from kesheng.store.schema import CourseRow, LessonRow, LessonState
from kesheng.tables.table import fold

# A lesson may stay open for days, or be reopened tomorrow, with another class in the room.
LONGEST_STAY = timedelta(hours=4)
SHORTEST_CLASS = timedelta(minutes=30)  # two lessons that open closer than this share a period


class Silence(StrEnum):
    """This is why a room's microphone is off."""

    NO_LESSON = "no_lesson"
    UNCONFIRMED = "unconfirmed"  # until a teacher says that their lesson is in this room
    SIGN_IN = "sign_in"  # each student has one vote, on their own phone


class Stay(NamedTuple):
    lesson: LessonRow
    ends_at: datetime


def room_key(room: str) -> str:
    return fold(visible(room))


def rooms_by_key(lists: Iterable[str]) -> dict[str, str]:
    """Each list is like a course's: A101、B202."""
    return {room_key(room): room for each in lists for room in each.split("、") if room}


def possible_rooms(lesson: LessonRow) -> dict[str, str]:
    """A teacher who has chosen no room has turned the microphone off."""
    return rooms_by_key([lesson.room or ("" if lesson.room_chosen_at else lesson.course.room)])


def stay_in(session: Session, key: str, now: datetime) -> Stay | Silence:
    """Every room asks every few seconds, so closed lessons are read only if one here is open."""
    if not _visitors(session, key, now, LessonRow.state == LessonState.OPEN):
        return Silence.NO_LESSON
    is_recent = LessonRow.comments_kept & (LessonRow.closes_at > now - LONGEST_STAY)  # an index
    visitors = _visitors(session, key, now, is_recent)
    still_open = [it for it in visitors if it.state is LessonState.OPEN and now < it.closes_at]
    if not still_open:
        return Silence.NO_LESSON
    *earlier, last = still_open
    if last is not visitors[-1]:
        return Silence.UNCONFIRMED
    if last.needs_sign_in:
        return Silence.SIGN_IN
    if not (last.room_chosen_at or _is_plainly_here(last, earlier)):
        return Silence.UNCONFIRMED
    return Stay(last, min(last.closes_at, _arrival(last) + LONGEST_STAY))


def _visitors(
    session: Session, key: str, now: datetime, condition: ColumnElement[bool]
) -> list[LessonRow]:
    """List the lessons that may have come to the room lately, the earliest first."""
    listed = select(LessonRow.id, LessonRow.room, CourseRow.room).join_from(LessonRow, CourseRow)
    rows = session.execute(listed.where(condition, ~LessonRow.imported))
    ids = (lesson_id for lesson_id, own, usual in rows.all() if key in _keys(own or usual))
    lessons = (session.get_one(LessonRow, lesson_id) for lesson_id in ids)
    here = (it for it in lessons if key in possible_rooms(it) and now < _arrival(it) + LONGEST_STAY)
    # A trial is mostly opened at a desk, and must not take the microphone from a class.
    return sorted((it for it in here if it.room_chosen_at or not it.is_trial), key=_arrival)


def _is_plainly_here(lesson: LessonRow, open_before: Sequence[LessonRow]) -> bool:
    """Tickets give each student one vote, so only their teacher may add a microphone."""
    if lesson.ticket_count or len(possible_rooms(lesson)) > 1:
        return False
    rivals = (each for each in open_before if each.course_id != lesson.course_id)
    return all(lesson.room and _arrival(it) + SHORTEST_CLASS < lesson.opened_at for it in rivals)


@lru_cache(maxsize=4096)
def _keys(listed: str) -> frozenset[str]:
    return frozenset(rooms_by_key([listed]))


def _arrival(lesson: LessonRow) -> datetime:
    return lesson.room_chosen_at or lesson.opened_at
