"""A teacher's claim that a comment was misread, and an officer's decision on it."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.feedback import texts
from kesheng.feedback.changes import locked_on_show
from kesheng.feedback.readings import as_counted
from kesheng.opinion.comment import SENTIMENTS, Sentiment
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, CourseRow, Mark
from kesheng.text.masking import mask


class ProposedMark(NamedTuple):
    comment_id: str
    course: CourseRow  # and no lesson, which a pooled comment must not name
    text: str
    sentiment: Sentiment
    marked_sentiment: str | None


def mark_misread(database: Database, staff: Staff, comment_id: str, sentiment: str) -> CommentRow:
    """Propose another sentiment, or with the one that was read, take a mark back.

    It changes no score, but the model may learn from it. A changed mark is decided anew.
    """
    with database.writing() as session:
        comment = _on_show(session, staff, comment_id)
        if comment.question_id:  # or the model that grades would learn from an answer
            raise Conflict("An answer is not scored, so it cannot be marked as misread.")
        if sentiment not in SENTIMENTS:
            raise BadInput("Choose what the comment really says.")
        is_as_read = sentiment == as_counted(comment).sentiment
        if sentiment == comment.marked_sentiment or (is_as_read and not comment.mark):
            return comment
        # What the model has learned, only another accepted mark can put right.
        if is_as_read and comment.mark is not Mark.LEARNED:
            comment.mark, comment.marked_sentiment = None, None
        else:
            comment.mark, comment.marked_sentiment = Mark.PROPOSED, sentiment
        action = audit.Action.MARK if comment.mark else audit.Action.UNMARK
        audit.record(session, staff, action, comment.lesson.course)
    return comment


def proposed_marks(session: Session, staff: Staff) -> list[ProposedMark]:
    marks = []
    for row in session.scalars(select(CommentRow).filter_by(mark=Mark.PROPOSED)):
        if staff.may_review(course := row.lesson.course) and texts.is_on_show(session, row):
            said = as_counted(row)
            read = mask(said.text), said.sentiment, row.marked_sentiment
            marks.append(ProposedMark(row.receipt_digest, course, *read))
    return sorted(marks, key=lambda mark: mark.comment_id)


def decide_mark(database: Database, staff: Staff, comment_id: str, *, accept: bool) -> None:
    with database.writing() as session:
        comment = _on_show(session, staff, comment_id)
        if not (staff.may_review(comment.lesson.course) and comment.mark):
            raise NotFound("This comment is not there. It may have been withdrawn.")
        if comment.mark is not Mark.PROPOSED:
            raise Conflict("An officer has already decided on this comment.")
        comment.mark = Mark.ACCEPTED if accept else Mark.REJECTED
        audit.record(session, staff, audit.Action.REVIEW)


def _on_show(session: Session, staff: Staff, comment_id: str) -> CommentRow:
    comment = locked_on_show(session, comment_id)
    staff.require_charge_of(comment.lesson.course)
    return comment
