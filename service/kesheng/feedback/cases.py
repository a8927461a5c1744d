"""Comments that an officer must decide on: flagged ones, and those marked as misread."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from kesheng.accounts import audit
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.feedback import texts
from kesheng.feedback.comments import locked_comment
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.readings import IS_SETTLED
from kesheng.opinion.comment import SENTIMENTS, Comment, Sentiment
from kesheng.opinion.topics import Concern
from kesheng.paging import Page, paged
from kesheng.store.database import Database
from kesheng.store.schema import REFERRALS, CommentRow, CourseRow, LessonRow, Mark, Review
from kesheng.text.masking import mask

CASES_PER_PAGE = 50
# A referred comment can never be cleared: its author was promised that the teacher won't see it.
DECISIONS: dict[Review | Mark, tuple[Review | Mark, ...]] = {
    Review.REFERRED: (Review.HANDLED,),
    Review.SUSPECT: (Review.CLEARED, Review.HIDDEN),
    Mark.PROPOSED: (Mark.ACCEPTED, Mark.REJECTED),
    Review.HANDLED: (),
}
_FLAGS = (*REFERRALS, Review.SUSPECT)


class CaseHead(NamedTuple):
    """This much of a case is found without loading its comment."""

    comment_id: str
    state: Review | Mark
    course_id: str
    teacher_id: str | None
    department: str


@dataclass(frozen=True)
class Case:
    id: str
    lesson: LessonRow
    state: Review | Mark
    text: str
    concerns: tuple[Concern, ...]
    sentiment: Sentiment
    marked_sentiment: str | None

    @property
    def decisions(self) -> tuple[Review | Mark, ...]:
        return DECISIONS[self.state]

    @classmethod
    def of(cls, row: CommentRow, state: Review | Mark) -> Self:
        comment = Comment.model_validate(row.reading)
        return cls(
            id=row.receipt_digest,
            lesson=row.lesson,
            state=state,
            # A student who asks for help may have left a way to be reached.
            text=comment.text if state in REFERRALS else mask(comment.text),
            concerns=comment.concerns,
            sentiment=comment.sentiment,
            marked_sentiment=row.marked_sentiment,
        )


def case_heads(session: Session, staff: Staff, comment_id: str | None = None) -> list[CaseHead]:
    """List the cases that the asker may review, of every term and in random order, or just one."""
    is_case = CommentRow.review.in_(_FLAGS) | (CommentRow.mark == Mark.PROPOSED)
    if comment_id is not None:
        is_case &= CommentRow.receipt_digest == comment_id
    has_a_case = LessonRow.id.in_(select(CommentRow.lesson_id).where(is_case))
    largest_group = session.scalar(select(func.max(LessonRow.min_group)).where(has_a_case)) or 0
    is_readable = CommentRow.released & IS_SETTLED & texts.has_a_group(largest_group)
    query = (
        select(CommentRow.receipt_digest, CommentRow.review)
        .add_columns(CourseRow.id, CourseRow.teacher_id, CourseRow.department)
        .join_from(CommentRow, LessonRow)
        .join(CourseRow)
        .where(is_case, ~CommentRow.held, ~LessonRow.is_hidden)
        # The one exception to the release rule: a student in danger cannot wait for a group.
        .where(CommentRow.review.in_(REFERRALS) | is_readable)
    )
    heads = (
        CaseHead(key, review if review in _FLAGS else Mark.PROPOSED, *course)
        for key, review, *course in session.execute(query)
    )
    return sorted(filter(staff.may_review, heads))


def mark_misread(
    database: Database, staff: Staff, lesson_id: str, comment_id: str, sentiment: str
) -> None:
    """Propose another sentiment. It changes no score, but the model may learn from it."""
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if (row := next(iter(texts.teachers_comments(session, lesson, comment_id)), None)) is None:
            raise NotFound("This comment is not there. It may have been withdrawn.")
        if sentiment not in set(SENTIMENTS) - {Comment.model_validate(row.reading).sentiment}:
            raise BadInput("Choose what the comment really says.")
        if row.mark not in (None, Mark.PROPOSED):
            raise Conflict("An officer has already decided on this comment.")
        row.mark, row.marked_sentiment = Mark.PROPOSED, sentiment
        audit.record(session, staff, audit.Action.MARK, lesson)


def read_cases(database: Database, staff: Staff, page_number: int = 1) -> tuple[list[Case], Page]:
    """Return a page of the asker's cases, the most urgent first."""
    staff.require(*OFFICE)
    with database.reading() as session:
        heads = case_heads(session, staff)
        heads.sort(key=lambda head: list(DECISIONS).index(head.state))
        heads, page = paged(heads, page_number, CASES_PER_PAGE)
        wanted = CommentRow.receipt_digest.in_([head.comment_id for head in heads])
        found = session.scalars(
            select(CommentRow).where(wanted).options(joinedload(CommentRow.lesson))
        )
        rows = {row.receipt_digest: row for row in found}
        cases = [Case.of(rows[head.comment_id], head.state) for head in heads]
    with database.writing() as session:
        audit.record(session, staff, audit.Action.READ_FLAGGED)
    return cases, page


def decide_case(database: Database, staff: Staff, comment_id: str, decision: str) -> None:
    staff.require(*OFFICE)
    with database.writing() as session:
        row = locked_comment(session, comment_id)
        head = next(iter(case_heads(session, staff, comment_id)), None)
        if row is None or head is None:
            raise NotFound("This comment is not there. It may have been withdrawn.")
        outcome = next((each for each in DECISIONS[head.state] if each == decision), None)
        if outcome is None:
            raise BadInput("That decision does not fit this comment.")
        if isinstance(outcome, Mark):
            row.mark = outcome
        else:
            row.review = outcome
        # Without the course: its teacher may be an administrator, who can read this log.
        audit.record(session, staff, audit.Action.REVIEW)
