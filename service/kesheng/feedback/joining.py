"""Finding the lesson behind a join code, without letting anyone guess at codes."""

from kesheng.accounts.throttle import JOIN_CODES_FROM_AN_ADDRESS, Throttle
from kesheng.errors import Forbidden, NotFound
from kesheng.feedback import codes
from kesheng.feedback.lessons import lesson_by_code
from kesheng.store.database import Database
from kesheng.store.schema import LessonRow, LessonState, utc_now


def join(
    database: Database,
    throttle: Throttle,
    typed_code: str,
    address: str,
    scan_key: str | None = None,
) -> LessonRow:
    """A campus may share one address, so a guesser there must not lock a class out.

    Anyone who scanned the QR code gets in, and so does a code already used from that address.
    """
    code = codes.as_issued(typed_code)
    with database.reading() as session:
        lesson = lesson_by_code(session, code)
    if lesson and throttle.has_admitted(address, code):
        return lesson
    if not (lesson and codes.matches(scan_key, codes.scan_key(lesson))):
        with throttle.guessing(JOIN_CODES_FROM_AN_ADDRESS, address):
            if lesson is None:
                raise NotFound("No lesson has this join code.")
    throttle.admit(address, code)
    return lesson


def takes_comments(lesson: LessonRow) -> bool:
    return lesson.state is LessonState.OPEN and utc_now() < lesson.closes_at


def check_kiosk_key(lesson: LessonRow, key: str | None) -> None:
    if not codes.matches(key, codes.kiosk_key(lesson)):
        raise Forbidden("Open the kiosk from the link on the teacher's page.")


def checked_ticket(lesson: LessonRow, typed_ticket: str | None) -> str:
    ticket = codes.as_issued(typed_ticket or "")
    if ticket not in codes.tickets(lesson):
        raise Forbidden("This lesson needs the code from one of its tickets.")
    return ticket
