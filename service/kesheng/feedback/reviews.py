"""What awaits the office, and decisions that move a comment off the teacher's page or back."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.cases import handling, history
from kesheng.feedback import referrals
from kesheng.feedback.changes import changing, locked_comment, locked_on_show
from kesheng.feedback.marks import ProposedMark, proposed_marks
from kesheng.feedback.rulings import WaitingImport, awaiting_approval, awaiting_ruling
from kesheng.store.case_schema import CaseKind, Event
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, LessonRow, Review


class ForTheOffice(NamedTuple):
    suspects: Sequence[LessonRow]
    marks: Sequence[ProposedMark]
    imports: Sequence[WaitingImport]


def for_the_office(database: Database, staff: Staff) -> ForTheOffice:
    with database.reading() as session:
        return ForTheOffice(
            awaiting_ruling(session, staff),
            proposed_marks(session, staff),
            awaiting_approval(session, staff),
        )


def raise_case(database: Database, staff: Staff, comment_id: str) -> CommentRow:
    """It stays in the figures, so that nobody can better a score this way."""
    with database.writing() as session:
        comment = locked_on_show(session, comment_id)
        staff.require_review_of(comment.lesson.course)
        with changing(session, comment.lesson, comment):
            comment.review, comment.is_raised = Review.HIDDEN, True
            if case := referrals.file_as(session, comment, CaseKind.RAISED):
                case.revision += 1
                history.add_entry(session, case, Event.RAISED, staff=staff)
                history.call_for_attention(case, CaseKind.RAISED)
        audit.record(session, staff, audit.Action.RAISE_CASE)
    return comment


def decide_case(
    database: Database, staff: Staff, case_id: str, event: Event, revision: int
) -> None:
    """A referred comment stays where it is: only its author can send it to the teacher."""
    with database.writing() as session:
        ids = session.scalars(select(CommentRow.receipt_digest).filter_by(case_id=case_id)).all()
        comments = list(filter(None, (locked_comment(session, each) for each in ids)))
        case = handling.decide(session, staff, case_id, event, revision)
        for comment in comments:
            review = referrals.review_for_teacher(comment, case)
            if comment.review not in (None, Review.REFERRED, review):
                with changing(session, comment.lesson, comment):
                    comment.review = review
