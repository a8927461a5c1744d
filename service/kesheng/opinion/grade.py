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

    def with_response_rate(self, rate: float | None) -> Self:
        changed = {"response_rate": rate, "provisional": _is_provisional(self.opinions, rate)}
        return self.model_copy(update=changed)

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
            provisional=_is_provisional(opinions, response_rate),
            sentiment=SentimentCounts(**sentiments),
            aspects=tuple(AspectCounts(aspect=key, **aspects[key]) for key in most_mentioned),
            model_version=next(iter(model_versions)) if len(model_versions) == 1 else None,
        )


def summarize(respondents: Iterable[Sequence[Comment]], class_size: int | None = None) -> Summary:
    """Add up a class, from the comments of each respondent. Together they count once."""
    return summary_of(tally_of(respondents), class_size)


def tally_of(respondents: Iterable[Sequence[Comment]]) -> Counter[str]:
    """Count what a summary needs, as "group/name". Tallies of different respondents add up."""
    tally: Counter[str] = Counter()
    for comments in filter(None, respondents):
        aspects: dict[str, Sentiment] = {}
        for each in comments:
            tally[f"sentiment/{each.sentiment}"] += 1
            tally[f"teaching/{each.teaching}"] += 1
            tally[f"model/{each.model_version}"] += 1
            for opinion in each.aspects:
                agrees = aspects.get(opinion.aspect, opinion.sentiment) == opinion.sentiment
                aspects[opinion.aspect] = opinion.sentiment if agrees else "mixed"
        tally[f"vote/{vote_of(comments) or 'none'}"] += 1
        tally.update(f"aspect/{sentiment}/{aspect}" for aspect, sentiment in aspects.items())
    return tally


def respondents_in(tally: Counter[str]) -> int:
    return sum(count for key, count in tally.items() if key.startswith("vote/"))


def _is_provisional(opinions: int, response_rate: float | None) -> bool:
    few_responded = response_rate is not None and response_rate < FIRM_RESPONSE_RATE
    return opinions < FIRM_OPINIONS or few_responded


def summary_of(tally: Counter[str], class_size: int | None = None) -> Summary:
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    aspects: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, count in tally.items():
        group, _, name = key.partition("/")
        groups[group][name] = count
    for key, count in groups["aspect"].items():
        sentiment, _, aspect = key.partition("/")
        aspects[aspect][sentiment] = count
    votes = Votes.model_validate(groups["vote"])
    return Summary.of(
        approval=votes.approval,
        opinions=votes.total,
        votes=votes,
        unscored=groups["teaching"]["neutral"],
        response_rate=respondents_in(tally) / class_size if class_size else None,
        sentiments=groups["sentiment"],
        aspects=aspects,
        model_versions=set(groups["model"]),
    )
