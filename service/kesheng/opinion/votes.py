"""Work out a respondent's vote on the teaching, and what each kind of vote is worth."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from pydantic import Field

from kesheng.opinion.comment import Comment, Document

Vote = Literal["praise", "praise_with_wishes", "praise_and_complaint", "wishes_alone", "complaint"]

# Exact fractions, so that not even rounding depends on the order of the comments.
WORTH: dict[Vote, Fraction] = {
    "praise": Fraction(1),
    "praise_with_wishes": Fraction(9, 10),
    "praise_and_complaint": Fraction(1, 2),
    "wishes_alone": Fraction(1, 4),
    "complaint": Fraction(0),
}
_USUAL_VOTE = {"positive": "praise", "mixed": "praise_and_complaint", "negative": "complaint"}


class Votes(Document):
    """Votes of each kind. Their mean worth is the approval."""

    praise: int = Field(default=0, description="Each is worth 1.")
    praise_with_wishes: int = Field(default=0, description="Each is worth 0.9.")
    praise_and_complaint: int = Field(default=0, description="Each is worth 0.5.")
    wishes_alone: int = Field(default=0, description="Each is worth 0.25.")
    complaint: int = Field(default=0, description="Each is worth 0.")

    @property
    def total(self) -> int:
        return sum(dict(self).values())

    @property
    def approval(self) -> float | None:
        worth = sum(getattr(self, vote) * each for vote, each in WORTH.items())
        return float(worth / self.total) if self.total else None


def vote_of(comments: Iterable[Comment]) -> Vote | None:
    """Return the one vote of a respondent's comments, or None if none judges the teaching."""
    opinions = [comment for comment in comments if comment.teaching != "neutral"]
    if not opinions:
        return None
    praises = any(each.teaching != "negative" for each in opinions)
    if any(each.teaching != "positive" and not each.only_wishes for each in opinions):
        return "praise_and_complaint" if praises else "complaint"
    if any(each.only_wishes for each in opinions):
        return "praise_with_wishes" if praises else "wishes_alone"
    return "praise"


def is_scored_as_read(comment: Comment) -> bool:
    """Say whether a comment's sentiment tells its vote. For a wish or a cold room it does not."""
    return vote_of([comment]) == _USUAL_VOTE.get(comment.sentiment)
