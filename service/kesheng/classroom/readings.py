"""How a comment was read and whether an officer must see it, which are always stored together."""

from sqlalchemy.orm import Session

from kesheng.opinion.comment import Comment
from kesheng.store import lesson_queries
from kesheng.store.schema import REFERRALS, CommentRow, Review, Status


def record_reading(comment: CommentRow, reading: Comment) -> None:
    comment.status, comment.reading = Status.DONE, reading.model_dump(mode="json")
    comment.review = review_for(reading)
    if comment.lesson.read_by != reading.model_version:
        comment.lesson.read_by = None


def review_for(reading: Comment) -> Review | None:
    if set(reading.concerns) - {"abuse"}:
        return Review.REFERRED
    return Review.SUSPECT if reading.concerns else None


def text_to_reread(comment: CommentRow, version: str) -> str | None:
    """A referral stands whatever a later model says, since its author was promised so."""
    reading = comment.reading
    if not reading or reading["model_version"] == version or comment.review in REFERRALS:
        return None
    return str(reading["text"])


def texts_to_reread(session: Session, lesson_id: str, version: str) -> dict[str, str]:
    """Each comment that another version read is given by its id."""
    rows = lesson_queries.all_comments(session, lesson_id)
    return {row.receipt_digest: text for row in rows if (text := text_to_reread(row, version))}
