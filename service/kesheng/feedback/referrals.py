"""Which comments go to the school in place of the teacher, and how they enter a case."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from kesheng.cases import history
from kesheng.feedback.readings import reading_of
from kesheng.store.case_schema import CaseKind, CaseRow, CaseState, Event
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, Review, Status


def by_same_author(comment: CommentRow) -> Select[CommentRow]:
    """Select what its author has sent to its lesson, as far as that is still known."""
    own = select(CommentRow).where(CommentRow.speaker.is_not(None))
    return own.filter_by(lesson_id=comment.lesson_id, speaker=comment.speaker)


def followers_of(session: Session, comments: Iterable[CommentRow]) -> Sequence[CommentRow]:
    """List what the authors of any reports among these have said since, which goes with them."""
    return [
        later
        for report in comments
        if report.review is Review.REFERRED and report.position is not None
        for later in session.scalars(
            by_same_author(report)
            .where(CommentRow.position > report.position)
            .where(CommentRow.review.is_distinct_from(Review.REFERRED))
            .filter_by(stands_apart=False, withdrawn=False)
        )
    ]


def file_in_case(session: Session, comment: CommentRow) -> None:
    """Have a case say what a comment now says, if it belongs in one and its author has done."""
    is_report = comment.review is Review.REFERRED
    # Until closing, its author may still put an insult right.
    is_insult = comment.review is Review.HIDDEN and comment.is_final
    if (comment.case_id or is_report or is_insult) and not comment.held:
        file_as(session, comment, CaseKind.REPORT if is_report else CaseKind.INSULT)


def file_as(session: Session, comment: CommentRow, kind: CaseKind) -> CaseRow | None:
    """A recording that failed is filed too, since someone tried to tell the school something."""
    reading = reading_of(comment)
    if not (reading or comment.status is Status.FAILED):
        return None
    case = case_of(session, comment) or _case_to_join(session, comment, kind)
    comment.case_id = case.id
    event, text = (Event.STATEMENT, reading.text) if reading else (Event.UNHEARD, "")
    history.add_concerns(case, reading.concerns if reading else ())
    if history.set_statement(session, case, event, text, comment.receipt_digest):
        history.call_for_attention(case, kind)
    return case


def add_words(
    session: Session, case: CaseRow, comment: CommentRow, event: Event, text: str
) -> None:
    history.add_entry(session, case, event, text, comment_id=comment.receipt_digest)


def case_of(session: Session, comment: CommentRow) -> CaseRow | None:
    return get_row(session, CaseRow, comment.case_id) if comment.case_id else None


def review_for_teacher(comment: CommentRow, case: CaseRow | None) -> Review:
    """An insult, or what an officer raised, is hidden unless a handler found it a false alarm."""
    reading = reading_of(comment)
    is_doubted = comment.is_raised or (reading and "abuse" in reading.concerns)
    is_cleared = case and case.state is CaseState.FALSE_ALARM
    return Review.HIDDEN if is_doubted and not is_cleared else Review.CLEARED


def _case_to_join(session: Session, comment: CommentRow, kind: CaseKind) -> CaseRow:
    reports = by_same_author(comment).filter_by(review=Review.REFERRED)
    earlier = session.scalar(reports.where(CommentRow.case_id.is_not(None)).limit(1))
    joined = case_of(session, earlier) if earlier and kind is CaseKind.REPORT else None
    subject = history.Subject.of(comment.lesson.course, comment.lesson.title)
    return joined or history.open_case(session, kind, subject)
