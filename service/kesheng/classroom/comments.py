"""A stored comment's life: read, held, corrected, confirmed or withdrawn."""

from datetime import timedelta

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kesheng.classroom import snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.limits import checked_text
from kesheng.classroom.tokens import digest
from kesheng.errors import Conflict, NotFound
from kesheng.opinion.comment import Comment
from kesheng.store import queries
from kesheng.store.schema import CommentRow, LessonState, Status, utc_now


class Receipt(BaseModel):
    """What a comment's author may see. Whether it was released would help to unmask others."""

    status: Status
    held: bool = Field(description="It counts once confirmed, or when the hold runs out.")
    comment: Comment | None


def read_receipt(campus: Campus, receipt: str) -> Receipt:
    with campus.database.reading() as session:
        return _view(_comment(session, receipt))


def confirm(campus: Campus, receipt: str, corrected_text: str | None = None) -> Receipt:
    """End the hold. A correction replaces the transcript, or the audio if that is still waiting."""
    reading = None if corrected_text is None else campus.reader().read(checked_text(corrected_text))
    with campus.database.writing() as session:
        comment = _comment(session, receipt)
        if reading:
            if comment.lesson.state is LessonState.CLOSED:
                raise Conflict("This lesson is closed. The comment can still be withdrawn.")
            queries.erase_recording_of(session, comment)
            comment.status, comment.reading = Status.DONE, reading.model_dump(mode="json")
        end_hold(campus, session, comment)
        view = _view(comment)
    campus.database.scrub()
    return view


def withdraw(campus: Campus, receipt: str) -> None:
    """Erase the text and any audio now. The figures follow with the next snapshot."""
    with campus.database.writing() as session:
        comment = _comment(session, receipt)
        queries.erase_recording_of(session, comment)
        comment.status, comment.withdrawn = Status.DONE, True
        comment.reading = comment.respondent = None
        end_hold(campus, session, comment)
    campus.database.scrub()


def settle(
    campus: Campus, session: Session, comment: CommentRow, outcome: Comment | Status
) -> None:
    """Record how a comment was read, or why it was not."""
    if isinstance(outcome, Status):
        comment.status = outcome
    else:
        comment.status, comment.reading = Status.DONE, outcome.model_dump(mode="json")
    if comment.held:
        comment.held_until = utc_now() + timedelta(seconds=campus.settings.hold_seconds)
    snapshots.advance(campus, session, comment.lesson)


def end_hold(campus: Campus, session: Session, comment: CommentRow) -> None:
    comment.held, comment.held_until = False, None
    snapshots.advance(campus, session, comment.lesson)


def _comment(session: Session, receipt: str) -> CommentRow:
    comment = session.get(CommentRow, digest(receipt))
    if comment is None or comment.withdrawn:
        raise NotFound("No comment has this receipt. It may have been withdrawn.")
    return comment


def _view(comment: CommentRow) -> Receipt:
    return Receipt(status=comment.status, held=comment.held, comment=comment.reading)
