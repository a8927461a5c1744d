"""Comments that an officer must decide on: flagged ones, and those marked as misread."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import cast

from sqlalchemy.orm import Session

from kesheng.classroom import snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import OFFICE, Staff, lesson_for
from kesheng.classroom.staff.lesson_report import teachers_comments
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.opinion.comment import SENTIMENTS, Comment, Sentiment
from kesheng.opinion.concerns import Concern
from kesheng.store import lesson_queries
from kesheng.store.schema import REFERRALS, CommentRow, LessonRow, Mark, Review, Role
from kesheng.text.masking import mask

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


def read_cases(campus: Campus, staff: Staff) -> list[Case]:
    staff.require(*OFFICE)
    with campus.database.reading() as session:
        cases = list(cases_for(session, staff, lesson_queries.comments_for_officers(session)))
    with campus.database.writing() as session:
        audit.record(session, staff, audit.Action.READ_FLAGGED)
    return sorted(cases, key=lambda case: list(DECISIONS).index(case.standing))


def cases_for(session: Session, staff: Staff, rows: Iterable[CommentRow]) -> Iterator[Case]:
    @cache
    def readable(lesson: LessonRow) -> set[CommentRow]:
        return set(snapshots.readable_comments(session, lesson))

    for row in rows:
        standing = row.review if row.review in DECISIONS else row.mark
        if standing is None or standing not in DECISIONS:
            continue
        if row.held or not staff.may_review(row.lesson.course):
            continue
        # The one exception to the release rule: a student in danger cannot wait for a group.
        referred = row.review in REFERRALS
        if referred or row in readable(row.lesson):
            comment = Comment.model_validate(row.reading)
            yield Case(
                id=row.receipt_digest,
                lesson=row.lesson,
                standing=standing,
                # A student who asks for help may have left a way to be reached.
                text=comment.text if referred else mask(comment.text),
                concerns=comment.concerns,
                sentiment=comment.sentiment,
                marked_sentiment=row.marked_sentiment,
            )


def decide(campus: Campus, staff: Staff, comment_id: str, decision: str) -> None:
    staff.require(*OFFICE)
    with campus.database.writing() as session:
        row = session.get(CommentRow, comment_id)
        case = next(cases_for(session, staff, [row]), None) if row else None
        if row is None or case is None:
            raise NotFound("This comment is not there. It may have been withdrawn.")
        outcome = next((each for each in case.decisions if each == decision), None)
        if outcome is None:
            raise BadInput("That decision does not fit this comment.")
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
        outcome = corrections.learn_corrections(folder, marked)
    version = campus.reader().version
    with campus.database.writing() as session:
        learned = {row.receipt_digest for row in rows}
        for row in lesson_queries.accepted_marks(session):
            if row.receipt_digest in learned:
                row.mark = Mark.LEARNED
        audit.record(session, staff, audit.Action.TRAIN, version)
    return len(outcome.still_misread)
