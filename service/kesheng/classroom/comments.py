"""A stored comment's life: read, held, corrected, confirmed or withdrawn."""

from datetime import timedelta

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kesheng.classroom import snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.codes import digest
from kesheng.classroom.limits import checked_text
from kesheng.classroom.readings import record_reading
from kesheng.errors import Conflict, NotFound
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.store import job_queries, lesson_queries
from kesheng.store.schema import (
    REFERRALS,
    CommentRow,
    LessonRow,
    LessonState,
    Status,
    utc_now,
)


class Receipt(BaseModel):
    """What a comment's author may see. Whether it was released would help to unmask others."""

    status: Status
    held: bool = Field(description="It counts once confirmed, or when the hold runs out.")
    comment: Comment | None
    referred: bool = Field(description="It goes to an officer, and the teacher will not see it.")
    help_contact: str | None = Field(description="A crisis line, if it tells of self-harm.")


def read_receipt(campus: Campus, receipt: str) -> Receipt:
    with campus.database.reading() as session:
        return _view(campus, _comment(session, receipt))


def confirm(campus: Campus, receipt: str, corrected_text: str | None = None) -> Receipt:
    """End the hold. A correction replaces the transcript, or the audio if that is still waiting."""
    reading = None
    if corrected_text is not None:
        text = checked_text(corrected_text)
        with campus.database.reading() as session:  # or anyone could keep the reader busy
            _check_correctable(_comment(session, receipt))
        reading = campus.reader().read(text)
    reader = campus.reader()
    with campus.database.writing() as session:
        comment = _comment(session, receipt)
        if reading:
            _check_correctable(comment)
            job_queries.erase_recording_of(session, comment)
            record_reading(comment, reading)
        end_hold(reader, session, comment)
        view = _view(campus, comment)
    campus.database.scrub()
    return view


def withdraw(campus: Campus, receipt: str) -> None:
    """Erase the text and any audio now. The figures follow with the next snapshot."""
    reader = campus.reader()
    with campus.database.writing() as session:
        comment = _comment(session, receipt)
        job_queries.erase_recording_of(session, comment)
        _empty(comment)
        snapshots.drop_stale_quotes(session, comment.lesson)
        end_hold(reader, session, comment)
    campus.database.scrub()


def erase_comments(session: Session, lesson: LessonRow) -> None:
    """At the end of the retention period. The lesson keeps its figures."""
    for comment in lesson_queries.all_comments(session, lesson.id):
        _empty(comment)
    lesson.digest, lesson.comments_kept = None, False


def settle(
    campus: Campus,
    reader: OpinionReader,
    session: Session,
    comment: CommentRow,
    outcome: Comment | Status,
) -> None:
    """Record how a comment was read, or why it was not."""
    if isinstance(outcome, Status):
        comment.status = outcome
    else:
        record_reading(comment, outcome)
    if comment.held:
        comment.held_until = utc_now() + timedelta(seconds=campus.settings.hold_seconds)
    snapshots.advance(reader, session, comment.lesson)


def end_hold(reader: OpinionReader, session: Session, comment: CommentRow) -> None:
    comment.held, comment.held_until = False, None
    snapshots.advance(reader, session, comment.lesson)


def _comment(session: Session, receipt: str) -> CommentRow:
    comment = session.get(CommentRow, digest(receipt))
    if comment is None or comment.withdrawn:
        raise NotFound("No comment has this receipt. It may have been withdrawn.")
    return comment


def _check_correctable(comment: CommentRow) -> None:
    if comment.lesson.state is LessonState.CLOSED:
        raise Conflict("This lesson is closed. The comment can still be withdrawn.")


def _empty(comment: CommentRow) -> None:
    comment.status, comment.withdrawn, comment.spacer = Status.DONE, True, b""
    comment.reading = comment.review = comment.mark = comment.marked_sentiment = None


def _view(campus: Campus, comment: CommentRow) -> Receipt:
    concerns = comment.reading.get("concerns", ()) if comment.reading else ()
    return Receipt(
        status=comment.status,
        held=comment.held,
        comment=comment.reading,
        referred=comment.review in REFERRALS,
        help_contact=campus.settings.help_contact if "self_harm" in concerns else None,
    )
