"""Finding the lesson behind a join code, without letting anyone guess, and who may comment."""

from contextlib import nullcontext
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256

from sqlalchemy import select

from kesheng.accounts.throttle import (
    JOIN_CODES_FROM_AN_ADDRESS,
    SPARE_PLACES_FOR_AN_ADDRESS,
    Throttle,
)
from kesheng.errors import Conflict, Forbidden, KeshengError, NotFound
from kesheng.feedback import codes
from kesheng.feedback.lessons import lesson_by_code
from kesheng.feedback.limits import MAX_COMMENTS_PER_LESSON, SPARE_PLACES_PER_LESSON
from kesheng.feedback.questions import MAX_QUESTIONS
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CommentRow, LessonRow


class Barrier(StrEnum):
    CLOSED = "closed"
    TICKET = "ticket"
    SIGN_IN = "sign_in"
    EXPIRED = "expired"  # the code on the projector has moved on
    FULL = "full"


@dataclass(frozen=True)
class Visitor:
    """This is who is speaking: one phone, one ticket's holder, or anyone at a shared device."""

    phone: str | None = None
    entry_pass: str | None = None
    ticket: str | None = None
    ballot: str | None = None
    kiosk_key: str | None = None
    is_recorder: bool = False
    vote_receipt: str | None = None  # of a comment that this phone had counted in the lesson

    @property
    def is_shared_device(self) -> bool:
        return self.is_recorder or self.kiosk_key is not None

    def has_pass_to(self, lesson: LessonRow) -> bool:
        """Say whether the students' page let this phone in."""
        given = self.entry_pass
        return self.phone is not None and codes.matches(given, codes.entry_pass(lesson, self.phone))

    def has_ballot_for(self, lesson: codes.Keyed) -> bool:
        if self.phone is None or self.is_shared_device:
            return False
        return codes.matches(self.ballot, codes.ballot(lesson, self.phone))

    def ticket_to(self, lesson: codes.Keyed) -> str | None:
        ticket = codes.as_issued(self.ticket or "")
        return ticket if ticket and ticket in codes.tickets(lesson) else None

    def respondent_in(self, lesson: LessonRow, question_id: str | None = None) -> str | None:
        """Return what ties together the comments that share a vote. One with its own has None."""
        who = self.ticket_to(lesson) if lesson.ticket_count else self.phone
        if not who or self.is_shared_device:
            return None
        return codes.keyed(lesson, question_id or "respondent", who)

    def speaker_in(self, lesson: LessonRow) -> str | None:
        """Return what tells this phone from others in all of the course, and in no other course."""
        who = self.phone or self.ticket_to(lesson)
        if who is None or self.is_shared_device:
            return None
        return sha256(f"{lesson.first_course_id or lesson.course_id}:{who}".encode()).hexdigest()[
            :24
        ]


def join(
    database: Database,
    throttle: Throttle,
    typed_code: str,
    address: str,
    scan_key: str | None = None,
) -> LessonRow:
    code = codes.as_issued(typed_code)
    with database.reading() as session:
        lesson = lesson_by_code(session, code)
    if lesson and lesson.is_gone:
        lesson = None
    is_scanned = lesson is not None and codes.matches(scan_key, codes.scan_key(lesson))
    unknown = NotFound("No lesson has this join code.")
    let_in(throttle, address, code if lesson else unknown, is_scanned=is_scanned)
    assert lesson
    return lesson


def let_in(throttle: Throttle, address: str, code: str | NotFound, *, is_scanned: bool) -> None:
    """A campus may share one address, so a guesser there must not lock a class out.

    Anyone who scanned the QR code gets in, and so does a code already used from that address.
    """
    if isinstance(code, str) and throttle.has_admitted(address, code):
        return
    with nullcontext() if is_scanned else throttle.guessing(JOIN_CODES_FROM_AN_ADDRESS, address):
        if isinstance(code, NotFound):
            raise code
    throttle.admit(address, code)


def earns_pass(throttle: Throttle, lesson: LessonRow, address: str, shown: str | None) -> bool:
    """`shown` is the changing part of the projector's code, as it was scanned or typed."""
    key, recent = codes.as_issued(shown or ""), codes.recent_screen_keys(lesson)
    if not lesson.rotates or key in recent:
        return True
    if len(key) != codes.TYPED_KEY_LENGTH:
        return False
    try:
        with throttle.guessing(JOIN_CODES_FROM_AN_ADDRESS, address):
            if not any(each.startswith(key) for each in recent):
                raise Forbidden
    except Forbidden:
        return False
    return True


def barrier(
    lesson: LessonRow, visitor: Visitor, question: QuestionRow | None = None
) -> Barrier | None:
    """Say what keeps this visitor's comments out of the lesson, if anything does."""
    at_the_door = door_barrier(lesson, visitor)
    if not lesson.takes_comments:
        return Barrier.CLOSED
    # A script that fills the lesson must not lock the class out.
    spare = SPARE_PLACES_PER_LESSON if _came_in_person(lesson, visitor) else 0
    is_full = (question or lesson).received >= MAX_COMMENTS_PER_LESSON + spare
    return at_the_door or (Barrier.FULL if is_full else None)


def door_barrier(lesson: LessonRow, visitor: Visitor) -> Barrier | None:
    if visitor.kiosk_key is not None:
        check_kiosk_key(lesson, visitor.kiosk_key)
    if lesson.rotates and not (visitor.is_shared_device or visitor.has_pass_to(lesson)):
        return Barrier.EXPIRED
    if lesson.needs_sign_in and not visitor.has_ballot_for(lesson):
        return Barrier.SIGN_IN
    if lesson.ticket_count and not (visitor.is_shared_device or visitor.ticket_to(lesson)):
        return Barrier.TICKET
    return None


def has_room_aside(lesson: LessonRow, *, is_announced: bool) -> bool:
    spare = SPARE_PLACES_PER_LESSON if is_announced else 0
    return lesson.aside_count < MAX_COMMENTS_PER_LESSON + spare


def ration_spare_places(
    throttle: Throttle, lesson: LessonRow, visitor: Visitor, address: str
) -> None:
    """One address gets a class's worth, so a script that opens the page cannot take them all."""
    is_full = lesson.received >= MAX_COMMENTS_PER_LESSON
    is_full |= lesson.answers_received >= MAX_COMMENTS_PER_LESSON * MAX_QUESTIONS
    is_crowded = is_full and _came_in_person(lesson, visitor)
    if is_crowded or lesson.aside_count >= MAX_COMMENTS_PER_LESSON:
        throttle.spend(SPARE_PLACES_FOR_AN_ADDRESS, f"{address}/{lesson.id}")


def refusal(lesson: LessonRow, barrier: Barrier) -> KeshengError:
    match barrier:
        case Barrier.CLOSED:
            return Conflict("This lesson is closed.")
        case Barrier.TICKET:
            return Forbidden("This lesson needs the code from one of its tickets.")
        case Barrier.SIGN_IN:
            return Forbidden("In this lesson, students scan the code and sign in on their phones.")
        case Barrier.EXPIRED:
            return Forbidden("This lesson's code keeps changing. Scan the one on the screen now.")
        case Barrier.FULL:
            return Conflict(
                "This lesson is full: it has {count:,} comments.", count=MAX_COMMENTS_PER_LESSON
            )


def ticket_is_shared(database: Database, lesson: LessonRow, visitor: Visitor) -> bool:
    """Say whether another phone has sent something with this visitor's ticket."""
    if not visitor.ticket_to(lesson):
        return False
    used = select(CommentRow.speaker).filter_by(respondent=visitor.respondent_in(lesson))
    with database.reading() as session:
        return bool(set(session.scalars(used)) - {None, visitor.speaker_in(lesson)})


def check_kiosk_key(lesson: LessonRow, key: str | None) -> None:
    if not codes.matches(key, codes.kiosk_key(lesson)):
        raise Forbidden("Open the kiosk from the link on the teacher's page.")


def _came_in_person(lesson: LessonRow, visitor: Visitor) -> bool:
    return (
        visitor.is_shared_device or visitor.has_pass_to(lesson) or bool(visitor.ticket_to(lesson))
    )
