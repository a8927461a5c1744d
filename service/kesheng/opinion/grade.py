"""What a class's comments add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from statistics import mean
from typing import Self

from pydantic import Field

from kesheng.opinion.comment import Comment, Document, Sentiment
from kesheng.opinion.scale import Grade, grade_of, grade_probabilities, score_interval, score_of

# Exact fractions, so that not even rounding depends on the order of the comments.
APPROVAL = {"positive": Fraction(1), "mixed": Fraction(1, 2), "negative": Fraction(0)}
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
    response_rate: float | None = Field(description="Respondents over class size, if known.")
    approval: float | None = Field(description="The mean vote, from 0 to 1.")
    score: float | None = Field(description="0 to 100, or null with no opinion of the teaching.")
    interval: tuple[float, float] | None = Field(description="The score's 95% interval.")
    grade: Grade | None = Field(description="优秀 from 90, 良好 80, 中等 70, 及格 60.")
    grade_probabilities: dict[Grade, float] | None = Field(description="Had everyone spoken.")
    provisional: bool = Field(description="Under 10 opinions or 20% response. Never ranked.")
    sentiment: SentimentCounts = Field(description="Comments of each sentiment.")
    aspects: tuple[AspectCounts, ...] = Field(description="The most mentioned comes first.")
    model_version: str | None = Field(description="Of the opinion model. Null for none or several.")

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


def summarize(votes: Iterable[Sequence[Comment]], class_size: int | None = None) -> Summary:
    """Add up a class. Each vote is one respondent's comments, which together count once."""
    votes = [vote for vote in votes if vote]
    comments = [comment for vote in votes for comment in vote]
    approvals = [approval for vote in votes if (approval := _approval(vote)) is not None]
    return Summary.of(
        approval=float(mean(approvals)) if approvals else None,
        opinions=len(approvals),
        response_rate=len(votes) / class_size if class_size else None,
        sentiments=Counter(comment.sentiment for comment in comments),
        aspects=_count_aspects(votes),
        model_versions={comment.model_version for comment in comments},
    )


def _approval(vote: Sequence[Comment]) -> Fraction | None:
    opinions = [APPROVAL[comment.teaching] for comment in vote if comment.teaching != "neutral"]
    return mean(opinions) if opinions else None


def _count_aspects(votes: Sequence[Sequence[Comment]]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for vote in votes:
        said: dict[str, Sentiment] = {}
        for opinion in (opinion for comment in vote for opinion in comment.aspects):
            agrees = said.get(opinion.aspect, opinion.sentiment) == opinion.sentiment
            said[opinion.aspect] = opinion.sentiment if agrees else "mixed"
        for aspect, sentiment in said.items():
            counts[aspect][sentiment] += 1
    return counts
