"""What the command line and the API answer with."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Self

from pydantic import BaseModel, Field

from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import GENERAL, Digest, Point, digest
from kesheng.opinion.grade import Summary, summarize
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.rollup import rank


class Score(Summary):
    received: int = Field(description="Comments accepted, whatever became of them.")
    pending: int = Field(description="Comments that await the recogniser or their author.")
    withheld: str | None = Field(description="Why no figures are shown.")
    suspect: str | None = Field(
        default=None, description="Why someone may have voted many times. It is then in no total."
    )


class Analysis(BaseModel):
    """The caller brought these comments, so nothing is withheld."""

    comments: list[Comment]
    summary: Score
    digest: Digest

    @classmethod
    def of(
        cls,
        comments: Sequence[Comment],
        reader: OpinionReader,
        respondents: Sequence[Hashable] = (),
    ) -> Self:
        """Comments of the same respondent share a vote. With none given, each has its own."""
        said = defaultdict(list)
        for comment, respondent in zip(comments, respondents or range(len(comments)), strict=True):
            said[respondent].append(comment)
        votes = said.values()
        score = Score(**dict(summarize(votes)), received=len(comments), pending=0, withheld=None)
        return cls(comments=list(comments), summary=score, digest=digest(votes, reader.aspects))


class Group(BaseModel):
    """A group is one course's or one teacher's part of an analysis."""

    name: str | None
    rank: int | None = Field(description="Null if the score is provisional, or the name blank.")
    summary: Score
    digest: Digest


def analyze_groups(
    comments: Sequence[Comment],
    names: Sequence[str | None],
    reader: OpinionReader,
    respondents: Sequence[Hashable],
) -> list[Group]:
    """Analyse each name's comments. The ranked groups come first, and the rest as they came."""
    members = defaultdict(list)
    for index, name in enumerate(names):
        members[name].append(index)
    analyses = {
        name: Analysis.of([comments[i] for i in own], reader, [respondents[i] for i in own])
        for name, own in members.items()
    }
    named = {name: [analysis.summary] for name, analysis in analyses.items() if name}
    places = rank(named, reader.version)
    groups = [
        Group(name=name, rank=places.get(name or ""), summary=each.summary, digest=each.digest)
        for name, each in analyses.items()
    ]
    return sorted(groups, key=lambda group: group.rank or len(groups) + 1)


def has_subject(point: Point) -> bool:
    """Say whether its label is worth showing, which "In general" over a question is not."""
    return point.label != GENERAL.label
