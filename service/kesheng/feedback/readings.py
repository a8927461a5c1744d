"""How a comment was read, and what follows from that for the figures and the office."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import and_, or_

from kesheng.opinion.comment import Comment
from kesheng.store.schema import REFERRALS, CommentRow, Review, Status

IS_NOT_REFERRED = or_(CommentRow.review.is_(None), CommentRow.review.not_in(REFERRALS))
# It may count. A referred one never does, or subtraction would reveal it.
IS_SETTLED = and_(
    CommentRow.status == Status.DONE, ~CommentRow.held, ~CommentRow.withdrawn, IS_NOT_REFERRED
)
# It waits for the recogniser or for its author's confirmation.
IS_PENDING = and_(~CommentRow.released, or_(CommentRow.status == Status.PENDING, CommentRow.held))
TEXT = CommentRow.reading["text"].as_string()


def record_reading(comment: CommentRow, reading: Comment) -> None:
    for name, value in columns_of(reading).items():
        setattr(comment, name, value)
    lesson, version = comment.lesson, reading.model_version
    lesson.read_by = version if lesson.read_by in ("", version) else None


def columns_of(reading: Comment) -> dict[str, Any]:
    """Return the columns that a reading sets, which are always stored together."""
    is_report = set(reading.concerns) - {"abuse"}
    return {
        "status": Status.DONE,
        "reading": reading.model_dump(mode="json"),
        "has_opinion": reading.has_opinion,
        "review": Review.REFERRED if is_report else Review.SUSPECT if reading.concerns else None,
    }


def readings_of(comments: Iterable[CommentRow]) -> list[Comment]:
    return [Comment.model_validate(comment.reading) for comment in comments]


def by_respondent(comments: Iterable[CommentRow]) -> dict[str, list[CommentRow]]:
    """Group the comments that share a vote. One without a respondent has a vote of its own."""
    groups = defaultdict(list)
    for comment in comments:
        groups[comment.respondent or comment.receipt_digest].append(comment)
    return groups
