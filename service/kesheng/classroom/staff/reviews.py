"""Comments that an officer must decide on: flagged ones, and those marked as misread."""

from dataclasses import dataclass
from typing import Self, cast

from kesheng.classroom.campus import Campus
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import OFFICE, Staff, lesson_for
from kesheng.classroom.staff.lesson_report import teachers_comments
from kesheng.classroom.staff.paging import Page, paged
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.opinion.comment import SENTIMENTS, Comment, Sentiment
from kesheng.opinion.topics import Concern
from kesheng.store import case_queries, lesson_queries
from kesheng.store.schema import REFERRALS, CommentRow, LessonRow, Mark, Review, Role
from kesheng.text.masking import mask

CASES_PER_PAGE = 50
# A referred comment can never be cleared: its author was promised that the teacher won't see it.
DECISIONS: dict[Review | Mark, tuple[Review | Mark, ...]] = {
    Review.REFERRED: (Review.HANDLED,),
    Review.SUSPECT: (Review.CLEARED, Review.HIDDEN),
    Mark.PROPOSED: (Mark.ACCEPTED, Mark.REJECTED),
    Review.HANDLED: (),
}


@dataclass(frozen=True)
class Case:
    id: str
    lesson: LessonRow
    standing: Review | Mark
    text: str
    concerns: tuple[Concern, ...]
    sentiment: Sentiment
    marked_sentiment: str | None

    @property
    def decisions(self) -> tuple[Review | Mark, ...]:
        return DECISIONS[self.standing]

    @classmethod
    def of(cls, row: CommentRow, standing: Review | Mark) -> Self:
        comment = Comment.model_validate(row.reading)
        return cls(
            id=row.receipt_digest,
            lesson=row.lesson,
            standing=standing,
            # A student who asks for help may have left a way to be reached.
            text=comment.text if standing in REFERRALS else mask(comment.text),
            concerns=comment.concerns,
            sentiment=comment.sentiment,
            marked_sentiment=row.marked_sentiment,
        )


def mark_misread(
    campus: Campus, staff: Staff, lesson_id: str, comment_id: str, sentiment: str
) -> None:
    """It changes no score. If an officer agrees, the model may learn from it for later lessons."""
    with campus.database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        shown = {row.receipt_digest: row for row in teachers_comments(session, lesson)}
        if (row := shown.get(comment_id)) is None:
            raise NotFound("This comment is not there. It may have been withdrawn.")
        if sentiment not in set(SENTIMENTS) - {Comment.model_validate(row.reading).sentiment}:
            raise BadInput("Choose what the comment really says.")
        if row.mark not in (None, Mark.PROPOSED):
            raise Conflict("An officer has already decided on this comment.")
        row.mark, row.marked_sentiment = Mark.PROPOSED, sentiment
        audit.record(session, staff, audit.Action.MARK, lesson)


def read_cases(campus: Campus, staff: Staff, page_number: int = 1) -> tuple[list[Case], Page]:
    """The most urgent first."""
    staff.require(*OFFICE)
    with campus.database.reading() as session:
        heads = list(filter(staff.may_review, case_queries.case_heads(session)))
        heads.sort(key=lambda head: list(DECISIONS).index(head.standing))
        heads, page = paged(heads, page_number, CASES_PER_PAGE)
        rows = case_queries.comments_of(session, heads)
        cases = [Case.of(rows[head.comment_id], head.standing) for head in heads]
    with campus.database.writing() as session:
        audit.record(session, staff, audit.Action.READ_FLAGGED)
    return cases, page


def decide(campus: Campus, staff: Staff, comment_id: str, decision: str) -> None:
    staff.require(*OFFICE)
    with campus.database.writing() as session:
        head = next(filter(staff.may_review, case_queries.case_heads(session, comment_id)), None)
        if head is None:
            raise NotFound("This comment is not there. It may have been withdrawn.")
        outcome = next((each for each in DECISIONS[head.standing] if each == decision), None)
        if outcome is None:
            raise BadInput("That decision does not fit this comment.")
        row = session.get_one(CommentRow, comment_id)
        if isinstance(outcome, Mark):
            row.mark = outcome
        else:
            row.review = outcome
        # Without the course: its teacher may be an administrator, who can read this log.
        audit.record(session, staff, audit.Action.REVIEW)


def count_corrections(campus: Campus) -> int:
    with campus.database.reading() as session:
        return len(lesson_queries.accepted_marks(session))


def learn_corrections(campus: Campus, staff: Staff) -> int:
    """Returns how many are still misread: one mark cannot outweigh all that the model has seen.

    It runs on request, and not at each mark, because a new model version starts a new ranking.
    """
    staff.require(Role.ADMINISTRATOR)
    with campus.database.reading() as session:
        rows = lesson_queries.accepted_marks(session)
    if not rows:
        raise Conflict("There are no accepted corrections to learn from.")
    from kesheng.opinion.school import corrections  # slow to import, and seldom needed

    texts = [Comment.model_validate(row.reading).text for row in rows]
    sentiments = [cast(Sentiment, row.marked_sentiment) for row in rows]
    marked = zip(texts, sentiments, strict=True)
    with campus.school_files.changing() as folder:
        outcome = corrections.learn_corrections(folder, marked, campus.settings)
    with campus.database.writing() as session:
        learned = {row.receipt_digest for row in rows}
        for row in lesson_queries.accepted_marks(session):
            if row.receipt_digest in learned:
                row.mark = Mark.LEARNED
        audit.record(session, staff, audit.Action.TRAIN)
    return len(outcome.still_misread)
