"""One vote for each enrolled student, with nothing stored that leads from a vote to its student.

A ballot vouches for the random id in a phone's cookie, and comments are known by that id alone.
The id is never stored, so no student number and nothing in the database gives the ballot.
"""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.courses import rosters
from kesheng.errors import BadInput, Conflict, Forbidden
from kesheng.feedback import codes
from kesheng.store.database import Database
from kesheng.store.erasing import erase_some
from kesheng.store.locks import get_row
from kesheng.store.roster_schema import BallotBoxRow, RosterRow
from kesheng.store.schema import LessonRow, LessonState, utc_now

BOXES_PER_SWEEP = 200


def open_box(session: Session, lesson: LessonRow) -> None:
    """If its course asks for sign-in, bind a new lesson to the roster as it is now."""
    roster = get_row(session, RosterRow, lesson.course_id)
    if roster is None or not roster.is_on or lesson.is_trial:
        return
    if lesson.ticket_count:
        raise BadInput("This course's students sign in, so it needs no tickets.")
    lesson.needs_sign_in, roster.used_at = True, utc_now()
    box = BallotBoxRow(lesson_id=lesson.id, secret_key=roster.secret_key, students=roster.students)
    session.add(box)


def take(database: Database, lesson: LessonRow, student_number: str, phone: str) -> str:
    """Return a signed-in student's ballot. Only the same phone can ask again, if it was lost."""
    with database.writing() as session:
        if (box := get_row(session, BallotBoxRow, lesson.id)) is None:
            raise Conflict("This lesson is closed.")
        student = rosters.hashed(box.secret_key, student_number)
        if student not in box.students:
            raise Forbidden(
                "You are not on this lesson's roster. If you take this course, tell your teacher or"
                " the academic affairs office, who can add you for the next lesson."
            )
        if (taken := marks_with(lesson, box.ballots_taken, student, phone)) is None:
            raise Conflict(
                "You have already taken your vote in this lesson, on another phone or in another"
                " browser. Go on there: if you scanned the code in WeChat, scan it there again."
            )
        box.ballots_taken = taken
    return codes.ballot(lesson, phone)


def marks_with(
    owner: codes.Keyed, marks: Iterable[str] | None, student: str, phone: str
) -> list[str] | None:
    """Add the marks of a student's ballot, or return None if another phone has taken it."""
    taken = set(marks or ())
    anywhere, here = (codes.keyed(owner, "taken", student + each)[:20] for each in ("", phone))
    return None if anywhere in taken and here not in taken else sorted(taken | {anywhere, here})


def spend(session: Session, lesson: LessonRow, respondents: Iterable[str | None]) -> None:
    """As a lesson closes, note which phones have voted, apart from what each of them said."""
    if lesson.needs_sign_in and (box := get_row(session, BallotBoxRow, lesson.id)):
        spent = (_spent(lesson, each) for each in respondents if each)
        box.ballots_taken = sorted({*(box.ballots_taken or ()), *spent})


def is_spent(session: Session, lesson: LessonRow, respondent: str) -> bool:
    taken = select(BallotBoxRow.ballots_taken).filter_by(lesson_id=lesson.id)
    return lesson.needs_sign_in and _spent(lesson, respondent) in (session.scalar(taken) or ())


def erase_spent_boxes(database: Database, now: datetime) -> None:
    is_over = LessonRow.reopens_until.is_(None) | (LessonRow.reopens_until <= now)
    lesson = select(LessonRow.id).filter_by(id=BallotBoxRow.lesson_id, state=LessonState.CLOSED)
    erase_some(database, BallotBoxRow.lesson_id, lesson.where(is_over).exists(), BOXES_PER_SWEEP)


def _spent(lesson: LessonRow, respondent: str) -> str:
    return codes.keyed(lesson, "spent", respondent)[:20]
