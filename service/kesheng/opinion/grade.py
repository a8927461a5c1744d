"""What a class's comments add up to: a score, its interval and a grade."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import sqrt
from statistics import NormalDist, mean
from typing import Literal

from pydantic import Field

from kesheng.opinion.comment import Comment, Document, Sentiment

Grade = Literal["优秀", "良好", "中等", "及格", "不及格"]
LOWEST_SCORES: dict[Grade, int] = {"优秀": 90, "良好": 80, "中等": 70, "及格": 60, "不及格": 0}

# Exact fractions, so that not even rounding depends on the order of the comments.
APPROVAL = {"positive": Fraction(1), "mixed": Fraction(1, 2), "negative": Fraction(0)}
EVEN_SPLIT_SCORE = 65  # the middle of 及格
Z_95 = NormalDist().inv_cdf(0.975)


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


class Summary(Document):
    """A class's figures. They hold no comment text."""

    count: int = Field(description="Comments, neutral ones included.")
    score: float | None = Field(description="0 to 100, or null with no opinion of the teaching.")
    interval: tuple[float, float] | None = Field(description="The score's 95% interval.")
    grade: Grade | None = Field(description="优秀 from 90, 良好 80, 中等 70, 及格 60.")
    sentiment: SentimentCounts = Field(description="Comments of each sentiment.")
    aspects: tuple[AspectCounts, ...] = Field(description="The most mentioned comes first.")


def summarize(votes: Iterable[Sequence[Comment]]) -> Summary:
    """Add up a class. Each vote is one respondent's comments, which together count once."""
    votes = list(votes)
    sentiments = Counter[str](comment.sentiment for vote in votes for comment in vote)
    approvals = [approval for vote in votes if (approval := _approval(vote)) is not None]

    score = interval = None
    if approvals:
        share = float(mean(approvals))
        low, high = _wilson_interval(share, len(approvals))
        score, interval = _score(share), (_score(low), _score(high))

    return Summary(
        count=sentiments.total(),
        score=score,
        interval=interval,
        grade=None if score is None else grade_of(score),
        sentiment=SentimentCounts(**sentiments),
        aspects=_count_aspects(votes),
    )


def grade_of(score: float) -> Grade:
    return next(grade for grade, lowest in LOWEST_SCORES.items() if score >= lowest)


def _approval(vote: Sequence[Comment]) -> Fraction | None:
    opinions = [APPROVAL[comment.teaching] for comment in vote if comment.teaching != "neutral"]
    return mean(opinions) if opinions else None


def _score(approval: float) -> float:
    """Two straight lines: from 0 up to an even split, and from there to 100."""
    if approval < 0.5:
        return round(2 * approval * EVEN_SPLIT_SCORE, 1)
    return round(100 - 2 * (1 - approval) * (100 - EVEN_SPLIT_SCORE), 1)


def _wilson_interval(share: float, votes: int) -> tuple[float, float]:
    spread = Z_95**2 / votes
    centre = share + spread / 2
    margin = sqrt(spread * share * (1 - share) + spread**2 / 4)
    return max(0.0, (centre - margin) / (1 + spread)), min(1.0, (centre + margin) / (1 + spread))


def _count_aspects(votes: Sequence[Sequence[Comment]]) -> tuple[AspectCounts, ...]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for vote in votes:
        said: dict[str, Sentiment] = {}
        for opinion in (opinion for comment in vote for opinion in comment.aspects):
            agrees = said.get(opinion.aspect, opinion.sentiment) == opinion.sentiment
            said[opinion.aspect] = opinion.sentiment if agrees else "mixed"
        for aspect, sentiment in said.items():
            counts[aspect][sentiment] += 1
    ranked = sorted(counts, key=lambda aspect: (-counts[aspect].total(), aspect))
    return tuple(AspectCounts(aspect=aspect, **counts[aspect]) for aspect in ranked)
