"""How a comment was read and whether an officer must see it, which are always stored together."""

from kesheng.opinion.comment import Comment
from kesheng.store.schema import CommentRow, Review, Status


def record_reading(comment: CommentRow, reading: Comment) -> None:
    comment.status, comment.reading = Status.DONE, reading.model_dump(mode="json")
    comment.review = review_for(reading)


def review_for(reading: Comment) -> Review | None:
    if set(reading.concerns) - {"abuse"}:
        return Review.REFERRED
    return Review.SUSPECT if reading.concerns else None
