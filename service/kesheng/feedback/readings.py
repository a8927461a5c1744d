"""How a comment was read, and what follows from that for the figures and the teacher's page."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import and_, or_, select
from sqlalchemy.orm import aliased

from kesheng.opinion.comment import Comment
from kesheng.store.schema import CommentRow, Review, Status
from kesheng.text.empty_answers import is_empty_answer

_NOTHING = Comment(
    text="",
    sentiment="neutral",
    polarity=0,
    confidence=1,
    aspects=(),
    evidence=(),
    teaching="neutral",
)

IS_SETTLED = and_(CommentRow.status == Status.DONE, ~CommentRow.held, ~CommentRow.withdrawn)
# The lesson waits for it, as it waits for the recogniser or for its author's confirmation.
IS_PENDING = and_(
    ~CommentRow.released,
    or_(CommentRow.status == Status.PENDING, CommentRow.held),
    ~CommentRow.is_aside,
)
_earlier = aliased(CommentRow)
# What its author said before may yet prove to be a report, and take this along.
FOLLOWS_UNSETTLED = (
    select(_earlier.position)
    .where(_earlier.speaker == CommentRow.speaker, _earlier.lesson_id == CommentRow.lesson_id)
    .where(_earlier.position < CommentRow.position)
    .where(or_(_earlier.status == Status.PENDING, _earlier.held))
    .exists()
)
TEXT = CommentRow.reading["text"].as_string()


def record_reading(comment: CommentRow, reading: Comment) -> None:
    """No reading ends a referral, or overrules its author's choice about the same words."""
    before = reading_of(comment)
    if before and before.text == reading.text:
        flag_anew(comment, reading)
    elif comment.review is not Review.REFERRED:
        comment.review = review_of(reading)
    comment.status, comment.reading = Status.DONE, reading.model_dump(mode="json")
    comment.second_reading = None
    if not (comment.is_aside or comment.question_id):
        lesson, version = comment.lesson, reading.model_version
        lesson.read_by = version if lesson.read_by in ("", version) else None


def flag_anew(comment: CommentRow, reading: Comment) -> None:
    """Follow another reading of the same words, as far as no person has decided about them."""
    review = review_of(reading)
    if comment.is_raised or comment.review in (Review.REFERRED, Review.CLEARED):
        return
    if review or not comment.case_id:
        comment.review = review
    if review is Review.REFERRED and comment.is_final and not comment.is_aside:
        # Leaving the figures, it looks withdrawn. As an empty answer, it could only be a report.
        comment.released = False


def review_of(reading: Comment) -> Review | None:
    is_report = set(reading.concerns) - {"abuse"}
    return Review.REFERRED if is_report else Review.HIDDEN if reading.concerns else None


def reading_of(comment: CommentRow) -> Comment | None:
    return Comment.model_validate(comment.reading) if comment.reading else None


def as_counted(comment: CommentRow, *, second: bool = False) -> Comment:
    """Return all that the lesson may know of a comment. A report is exactly an empty answer."""
    stored = comment.second_reading if second else comment.reading
    reading = Comment.model_validate(stored) if stored else _NOTHING
    if comment.review is Review.REFERRED or is_empty_answer(reading.text):
        return _NOTHING.model_copy(update={"model_version": reading.model_version})
    return reading


def has_vote(comment: CommentRow) -> bool:
    """Say whether it bears on its figures, and so can help to make a group."""
    if comment.question_id:
        return comment.choice is not None or bool(as_counted(comment).text)
    return as_counted(comment).teaching != "neutral"


def by_respondent(comments: Iterable[CommentRow]) -> dict[str, list[CommentRow]]:
    """Group the comments that share a vote. One without a respondent has a vote of its own."""
    groups = defaultdict(list)
    for comment in comments:
        groups[comment.respondent or comment.receipt_digest].append(comment)
    return groups
