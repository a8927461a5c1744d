"""A stored comment's life: read, held, corrected, confirmed or withdrawn."""

from datetime import timedelta

from pydantic import BaseModel, Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.accounts.tokens import digest
from kesheng.errors import Conflict, NotFound
from kesheng.feedback import snapshots, texts
from kesheng.feedback.limits import checked_text
from kesheng.feedback.readings import record_reading
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import (
    REFERRALS,
    CommentRow,
    LessonRow,
    LessonState,
    RecordingRow,
    Status,
    utc_now,
)

# The columns of a comment whose words are gone.
EMPTIED = dict.fromkeys(("reading", "review", "mark", "marked_sentiment")) | {
    "status": Status.DONE,
    "withdrawn": True,
    "has_opinion": False,
    "spacer": b"",
}


class Receipt(BaseModel):
    """A comment's author may see this much. Whether it was released would help unmask others."""

    status: Status
    held: bool = Field(description="It counts once confirmed, or when the hold runs out.")
    comment: Comment | None
    referred: bool = Field(description="It goes to an officer, and the teacher will not see it.")
    help_contact: str | None = Field(description="A crisis line, if it tells of self-harm.")


def read_receipt(database: Database, settings: Settings, receipt: str) -> Receipt:
    with database.reading() as session:
        return _view(settings, _present(session.get(CommentRow, digest(receipt))))


def confirm(
    database: Database,
    settings: Settings,
    reader: OpinionReader,
    receipt: str,
    corrected_text: str | None = None,
) -> Receipt:
    """End the hold. A correction replaces the transcript, or the audio if that is still waiting."""
    reading = None
    if corrected_text is not None:
        text = checked_text(corrected_text)
        with database.reading() as session:  # or anyone could keep the reader busy
            _check_correctable(_present(session.get(CommentRow, digest(receipt))))
        reading = reader.read(text)
    with database.writing() as session:
        comment = _present(locked_comment(session, digest(receipt)))
        if reading:
            _check_correctable(comment)
            _erase_audio(session, comment)
            with snapshots.recounting(session, comment.lesson, [comment]):
                record_reading(comment, reading)
        if reading or comment.held:  # or a mere retry would make a closing lesson start over
            end_hold(session, comment)
    if reading:
        database.scrub()
    return _view(settings, comment)


def withdraw(database: Database, receipt: str) -> None:
    """Erase the text and any audio now. The figures follow with the next snapshot."""
    with database.erasing() as session:
        comment = _present(locked_comment(session, digest(receipt)))
        _erase_audio(session, comment)
        with snapshots.recounting(session, comment.lesson, [comment]):
            for name, value in EMPTIED.items():
                setattr(comment, name, value)
        texts.drop_stale_quotes(session, comment.lesson)
        end_hold(session, comment)


def locked_comment(session: Session, comment_id: str) -> CommentRow | None:
    """Lock the comment's lesson, and then return the comment as it is by then."""
    lesson_id = session.scalar(select(CommentRow.lesson_id).filter_by(receipt_digest=comment_id))
    if lesson_id and get_row(session, LessonRow, lesson_id):
        return get_row(session, CommentRow, comment_id)
    return None


def settle(
    session: Session, settings: Settings, comment: CommentRow, outcome: Comment | Status
) -> None:
    """Record how a new comment was read, or why it was not."""
    if isinstance(outcome, Status):
        comment.status = outcome
    else:
        record_reading(comment, outcome)
    if comment.held:
        comment.held_until = utc_now() + timedelta(seconds=settings.hold_seconds)
    snapshots.advance(session, comment.lesson)


def end_hold(session: Session, comment: CommentRow) -> None:
    comment.held, comment.held_until = False, None
    snapshots.advance(session, comment.lesson)


def _present(comment: CommentRow | None) -> CommentRow:
    if comment is None or comment.withdrawn:
        raise NotFound("No comment has this receipt. It may have been withdrawn.")
    return comment


def _check_correctable(comment: CommentRow) -> None:
    if comment.lesson.state is LessonState.CLOSED:
        raise Conflict("This lesson is closed. The comment can still be withdrawn.")


def _erase_audio(session: Session, comment: CommentRow) -> None:
    session.execute(delete(RecordingRow).filter_by(receipt_digest=comment.receipt_digest))


def _view(settings: Settings, comment: CommentRow) -> Receipt:
    concerns = comment.reading.get("concerns", ()) if comment.reading else ()
    return Receipt(
        status=comment.status,
        held=comment.held,
        comment=comment.reading,
        referred=comment.review in REFERRALS,
        help_contact=settings.help_contact if "self_harm" in concerns else None,
    )
