"""Recorders that follow a room: what they are told, and what a teacher sees and says of them."""

from datetime import timedelta
from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.feedback.lessons import lesson_for
from kesheng.rooms import stays
from kesheng.rooms.messages import RecorderReport, RoomLesson, RoomState
from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.room_schema import RecorderRow
from kesheng.store.schema import CourseRow, LessonRow, Purpose, TokenRow, utc_now

NOTE_EVERY = timedelta(seconds=20)  # so that most of a recorder's questions write nothing
GONE_AFTER = timedelta(minutes=1)


class State(StrEnum):
    """This is what the room's microphone does for one lesson."""

    CLOSED = "closed"
    SIGN_IN = "sign_in"
    NO_ROOM = "no_room"
    NO_RECORDER = "no_recorder"
    UNCONFIRMED = "unconfirmed"
    AWAY = "away"
    NO_MICROPHONE = "no_microphone"
    STARTING = "starting"
    LISTENING = "listening"


class Status(NamedTuple):
    state: State
    room: str  # empty unless the lesson can be in only one
    choices: list[str]  # the rooms that have a recorder, the course's first


def follow(database: Database, token: TokenRow, report: RecorderReport) -> RoomState:
    """Note what a recorder is doing, and tell it which lesson to listen for."""
    key, now = stays.room_key(report.room), utc_now()
    with database.reading() as session:
        recorder = session.get(RecorderRow, (token.id, key))
        room = recorder.room if recorder else _known_room(session, report.room)
        stay = stays.stay_in(session, key, now)
    told = {"join_code": report.listening_for, "has_microphone": report.has_microphone}
    is_noted = recorder and abs(now - recorder.seen_at) < NOTE_EVERY
    if not (is_noted and all(getattr(recorder, name) == value for name, value in told.items())):
        with database.writing() as session:
            _keep_to_one_room(session, token, key)
            session.merge(
                RecorderRow(token_id=token.id, room_key=key, room=room, seen_at=now, **told)
            )
    if isinstance(stay, stays.Silence):
        return RoomState(room=room, lesson=None, silence=stay)
    lesson = RoomLesson(
        join_code=stay.lesson.join_code,
        course=stay.lesson.course.title,
        trial=stay.lesson.is_trial,
        seconds_left=(stay.ends_at - now).total_seconds(),
    )
    return RoomState(room=room, lesson=lesson, silence=None)


def _known_room(session: Session, typed: str) -> str:
    lists = select(CourseRow.room).where(~CourseRow.is_deleted).distinct()
    known, key = stays.rooms_by_key(session.scalars(lists)), stays.room_key(typed)
    if key in known:
        return known[key]
    # People leave the building out, or put it in.
    parts = sorted(each for each in known if key and (key in each or each in key))
    if near := list(dict.fromkeys(parts + get_close_matches(key, known, 5)))[:5]:
        names = "、".join(known[each] for each in near)
        raise NotFound("No course is in room {room}. Did you mean {near}?", room=typed, near=names)
    raise NotFound(
        "No course is in room {room}. Import a timetable with rooms, or give a course its room.",
        room=typed,
    )


def _keep_to_one_room(session: Session, token: TokenRow, key: str) -> None:
    """Whoever copies a token off a classroom's computer must not get every lesson's join code."""
    lock_name(session, f"recorder {token.id}")
    others = select(RecorderRow.room).filter_by(token_id=token.id)
    other = session.scalar(others.where(RecorderRow.room_key != key))
    if other and token.purpose is Purpose.SUBMIT:
        raise Forbidden(
            "This token follows room {room}. Each room needs a token of its own.",
            room=other,
        )


def read_status(database: Database, staff: Staff, lesson_id: str) -> Status:
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        staff.require_charge_of(lesson.course)
        equipped, possible = _equipped_rooms(session), stays.possible_rooms(lesson)
        usual = stays.rooms_by_key([lesson.course.room])
        choices = sorted(equipped, key=lambda key: (key not in usual, key))
        only = next(iter(possible)) if len(possible) == 1 else ""
        room = equipped.get(only) or possible.get(only, "")
        return Status(_state(session, lesson, only), room, [equipped[key] for key in choices])


def choose_room(database: Database, staff: Staff, lesson_id: str, room: str) -> None:
    """Give the lesson that room's microphone from now on or, with no room, none."""
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if not lesson.takes_comments:
            raise Conflict("This lesson is closed.")
        key = stays.room_key(room)
        if key and key not in (equipped := _equipped_rooms(session)):
            raise BadInput("Choose one of the options.")
        stay = stays.stay_in(session, key, utc_now())
        has_it = isinstance(stay, stays.Stay) and stay.lesson is lesson
        if has_it or not (key or stays.possible_rooms(lesson)):
            return
        lesson.room, lesson.room_chosen_at = equipped[key] if key else "", utc_now()
        audit.record(session, staff, audit.Action.CHOOSE_ROOM, lesson, lesson.room or "-")


def _equipped_rooms(session: Session) -> dict[str, str]:
    return stays.rooms_by_key(session.scalars(select(RecorderRow.room)))


def _state(session: Session, lesson: LessonRow, key: str) -> State:
    if not lesson.takes_comments:
        return State.CLOSED
    if lesson.needs_sign_in:
        return State.SIGN_IN
    if not key:
        return State.NO_ROOM
    if not (recorders := session.scalars(select(RecorderRow).filter_by(room_key=key)).all()):
        return State.NO_RECORDER
    stay = stays.stay_in(session, key, now := utc_now())
    if isinstance(stay, stays.Silence) or stay.lesson is not lesson:
        return State.UNCONFIRMED
    running = [each for each in recorders if now - each.seen_at < GONE_AFTER]
    if not running:
        return State.AWAY
    if not (working := [each for each in running if each.has_microphone]):
        return State.NO_MICROPHONE
    is_heard = any(each.join_code == lesson.join_code for each in working)
    return State.LISTENING if is_heard else State.STARTING
