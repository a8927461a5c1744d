"""What a class's comments add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from pydantic import Field

from kesheng.opinion.comment import Comment, Document, Sentiment
from kesheng.opinion.scale import Grade, grade_of, grade_probabilities, score_interval, score_of
from kesheng.opinion.votes import Votes, vote_of

FIRM_OPINIONS = 10
FIRM_RESPONSE_RATE = 0.2


class SentimentCounts(Document):
    """Comments of each sentiment."""

    positive: int = 0
    negative: int = 0
    mixed: int = 0
    neutral: int = 0


class AspectCounts(Document):
    """Respondents with an opinion of one aspect."""

    aspect: str = Field(description="The aspect's key, such as `pace`.")
    positive: int = 0
    negative: int = 0
    mixed: int = 0

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.mixed


class Summary(Document):
    """A class's figures. They hold no comment text."""

    count: int = Field(description="Comments, neutral ones included.")
    opinions: int = Field(description="Respondents with an opinion of the teaching.")
    votes: Votes | None = Field(
        default=None,
        description="The counts that give the score. Null for a term, and wherever a lesson was "
        "scored before they were kept.",
    )
    unscored: int | None = Field(
        default=None, description="Comments with no opinion of the teaching. Null if `votes` is."
    )
    response_rate: float | None = Field(description="Respondents over class size, if known.")
    approval: float | None = Field(description="The mean vote, from 0 to 1.")
    score: float | None = Field(description="0 to 100, or null with no opinion of the teaching.")
    interval: tuple[float, float] | None = Field(
        description="The score's 95% interval. It allows for how few spoke, not for who did."
    )
    grade: Grade | None = Field(
        description="优秀 from 90, 良好 80, 中等 70, 及格 60. Do not show it while `provisional`."
    )
    grade_probabilities: dict[Grade, float] | None = Field(
        description="How sure the grade is, given how few spoke. It says nothing of the silent."
    )
    provisional: bool = Field(description="Under 10 opinions or 20% response. Never ranked.")
    sentiment: SentimentCounts = Field(
        description="Comments of each sentiment, on the room too. They do not give the score."
    )
    aspects: tuple[AspectCounts, ...] = Field(description="The most mentioned comes first.")
    model_version: str | None = Field(description="Of the opinion model. Null for none or several.")

    @property
    def settled_grade(self) -> Grade | None:
        """People are shown only this, since a few voices may have made a provisional grade."""
        return None if self.provisional else self.grade

    @property
    def outnumbers_class(self) -> bool:
        """More responded than the class has students, so someone may have voted twice."""
        return (self.response_rate or 0) > 1

    @classmethod
    def of(
        cls,
        *,
        approval: float | None,
        opinions: int,
        response_rate: float | None,
        sentiments: Counter[str],
        aspects: Mapping[str, Counter[str]],
        model_versions: set[str | None],
        votes: Votes | None = None,
        unscored: int | None = None,
    ) -> Self:
        score = interval = grade = probabilities = None
        if approval is not None:
            score, interval = score_of(approval), score_interval(approval, opinions)
            grade, probabilities = grade_of(score), grade_probabilities(approval, opinions)
        few_responded = response_rate is not None and response_rate < FIRM_RESPONSE_RATE
        most_mentioned = sorted(aspects, key=lambda aspect: (-aspects[aspect].total(), aspect))
        return cls(
            count=sentiments.total(),
            opinions=opinions,
            votes=votes,
            unscored=unscored,
            response_rate=response_rate,
            approval=approval,
            score=score,
            interval=interval,
            grade=grade,
            grade_probabilities=probabilities,
            provisional=opinions < FIRM_OPINIONS or few_responded,
            sentiment=SentimentCounts(**sentiments),
            aspects=tuple(AspectCounts(aspect=key, **aspects[key]) for key in most_mentioned),
            model_version=next(iter(model_versions)) if len(model_versions) == 1 else None,
        )


def summarize(respondents: Iterable[Sequence[Comment]], class_size: int | None = None) -> Summary:
    """Add up a class, from the comments of each respondent. Together they count once."""
    respondents = [said for said in respondents if said]
    comments = [comment for said in respondents for comment in said]
    votes = Votes.model_validate(Counter(filter(None, map(vote_of, respondents))))
    return Summary.of(
        approval=votes.approval,
        opinions=votes.total,
        votes=votes,
        unscored=sum(comment.teaching == "neutral" for comment in comments),
        response_rate=len(respondents) / class_size if class_size else None,
        sentiments=Counter(comment.sentiment for comment in comments),
        aspects=_count_aspects(respondents),
        model_versions={comment.model_version for comment in comments},
    )


def _count_aspects(respondents: Sequence[Sequence[Comment]]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for comments in respondents:
        said: dict[str, Sentiment] = {}
        for opinion in (opinion for comment in comments for opinion in comment.aspects):
            agrees = said.get(opinion.aspect, opinion.sentiment) == opinion.sentiment
            said[opinion.aspect] = opinion.sentiment if agrees else "mixed"
        for aspect, sentiment in said.items():
            counts[aspect][sentiment] += 1
    return counts
