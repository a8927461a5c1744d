"""A stored comment's life: read, held, corrected, confirmed, redirected or withdrawn."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import delete
from sqlalchemy.orm import Session

from kesheng.accounts.tokens import digest
from kesheng.cases import history
from kesheng.errors import Conflict
from kesheng.feedback import referrals
from kesheng.feedback.changes import changing, locked_comment
from kesheng.feedback.limits import checked_text
from kesheng.feedback.readings import record_reading
from kesheng.feedback.receipts import Receipt, can_correct, present, receipt_of
from kesheng.opinion.comment import Comment
from kesheng.school_model import readers
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseKind, Event
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, Review, Status, utc_now
from kesheng.store.speech_schema import RecordingRow

Audience = Literal["school", "teacher"]

# After the lesson's end, no hold is extended for longer, or one phone could keep it from closing.
LONGEST_EDITING = timedelta(minutes=10)
# The columns of a comment whose words are gone.
EMPTIED = {
    **dict.fromkeys(("reading", "second_reading", "review", "mark", "marked_sentiment")),
    **dict.fromkeys(("case_id", "speaker", "pool", "fingerprint", "asks", "choice")),
    "status": Status.DONE,
    "withdrawn": True,
    "has_vote": False,
    "spacer": b"",
}


def confirm(
    database: Database,
    settings: Settings,
    receipt: str,
    corrected_text: str | None = None,
    audience: Audience | None = None,
) -> Receipt:
    """End the hold. A correction replaces the transcript, or the audio if that is still waiting."""
    reading = None
    if corrected_text is not None:
        text = checked_text(corrected_text)
        with database.reading() as session:  # or anyone could keep the reader busy
            _check_correctable(comment := present(session.get(CommentRow, digest(receipt))))
            term = comment.lesson.course.term
        reading = readers.choose(database, settings, term).model.reader.read(text)
    with database.writing() as session:
        comment = present(locked_comment(session, digest(receipt)))
        if reading or audience or comment.held:
            with changing(session, comment.lesson, comment):
                if reading:
                    _check_correctable(comment)
                    _erase_audio(session, comment)
                    record_reading(comment, reading)
                if audience:
                    _redirect(session, comment, audience)
                comment.held, comment.held_until = False, None
        view = receipt_of(session, settings, comment)
    if reading:
        database.scrub()
    return view


def extend_hold(database: Database, settings: Settings, receipt: str) -> Receipt:
    """Its author is still putting the transcript right."""
    with database.writing() as session:
        comment = present(locked_comment(session, digest(receipt)))
        is_in_time = comment.is_aside or utc_now() < comment.lesson.closes_at + LONGEST_EDITING
        if comment.held_until and is_in_time:
            _start_hold(settings, comment)
        return receipt_of(session, settings, comment)


def withdraw(database: Database, receipt: str) -> None:
    """Erase the text and any audio now. An open lesson's figures follow with the next group."""
    with database.erasing() as session:
        erase(session, present(locked_comment(session, digest(receipt))))


def erase(session: Session, comment: CommentRow) -> None:
    with changing(session, comment.lesson, comment):
        _erase_audio(session, comment)
        if case := referrals.case_of(session, comment):
            history.withdraw_words(session, case, comment.receipt_digest)
        for name, value in (EMPTIED | {"held": False, "held_until": None}).items():
            setattr(comment, name, value)


def settle(
    session: Session, settings: Settings, comment: CommentRow, outcome: Comment | Status | int
) -> None:
    """Record how a new comment was read, why it was not, or which choice it is."""
    with changing(session, comment.lesson, comment):
        if isinstance(outcome, Status):
            comment.status = outcome
        elif isinstance(outcome, int):
            comment.status, comment.choice = Status.DONE, outcome
        else:
            record_reading(comment, outcome)
        if comment.held:
            _start_hold(settings, comment)


def end_hold(session: Session, comment: CommentRow) -> None:
    with changing(session, comment.lesson, comment):
        comment.held, comment.held_until = False, None


def _start_hold(settings: Settings, comment: CommentRow) -> None:
    comment.held_until = utc_now() + timedelta(seconds=settings.hold_seconds)


def _redirect(session: Session, comment: CommentRow, audience: Audience) -> None:
    _check_has_words(comment)
    is_for_teacher, lesson = audience == "teacher", comment.lesson
    comment.stands_apart = is_for_teacher
    if is_for_teacher != (comment.review is Review.REFERRED):
        return
    if is_for_teacher and not lesson.comments_kept:
        raise Conflict("The comments were erased at the end of the retention period.")
    if is_for_teacher and comment.is_final:
        comment.speaker = None  # anyone may send a report, so it must not make up a pool's group
    if comment.is_final and not comment.is_aside:
        # Leaving the figures, it looks withdrawn. As an empty answer, it could only be a report.
        comment.released = is_for_teacher
    case = referrals.case_of(session, comment)
    comment.review = (
        referrals.review_for_teacher(comment, case) if is_for_teacher else Review.REFERRED
    )
    if case:
        history.add_entry(
            session, case, Event.SENT_TO_TEACHER if is_for_teacher else Event.TAKEN_BACK
        )
    if case and not is_for_teacher:
        history.call_for_attention(case, CaseKind.REPORT)


def _check_has_words(comment: CommentRow) -> None:
    if comment.choice is not None:
        raise Conflict("To change a choice, answer the question again or withdraw it.")


def _check_correctable(comment: CommentRow) -> None:
    _check_has_words(comment)
    if not can_correct(comment):
        raise Conflict("This lesson is closed. The comment can still be withdrawn.")


def _erase_audio(session: Session, comment: CommentRow) -> None:
    session.execute(delete(RecordingRow).filter_by(receipt_digest=comment.receipt_digest))
