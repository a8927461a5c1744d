"""What the command line and the API answer with."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field

from kesheng.opinion.comment import Comment
from kesheng.opinion.grade import Summary, summarize


class Score(Summary):
    received: int = Field(description="Comments accepted, whatever became of them.")
    pending: int = Field(description="Comments that await the recogniser or their author.")
    withheld: str | None = Field(description="Why no figures are shown.")


class Analysis(BaseModel):
    comments: list[Comment]
    summary: Score

    @classmethod
    def of(cls, comments: Sequence[Comment]) -> Self:
        """Comments that the caller brought: each has a vote, and nothing is withheld."""
        summary = summarize([comment] for comment in comments)
        score = Score(**dict(summary), received=len(comments), pending=0, withheld=None)
        return cls(comments=list(comments), summary=score)
