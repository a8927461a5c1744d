"""From the probabilities of a comment's clauses to one sentiment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kesheng.opinion.comment import Sentiment
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import Role

OPINION_PROBABILITY = 0.5
# Of several clauses, one often leans the other way by chance. It takes more to make them mixed.
DISSENT_PROBABILITY = 0.75
# In 虽然 A，但是 B, the speaker's point is B.
EMPHASIS: dict[Role | None, float] = {Role.CONCESSION: 0.5, Role.CONTRAST: 1.5}


@dataclass(slots=True)
class Judgement:
    """A clause's probabilities of being praise and of being a complaint."""

    clause: Clause
    praise: float
    complaint: float
    word_weights: Sequence[float]  # the log-odds of praise over complaint that each word adds
    label: Sentiment = field(init=False)

    def __post_init__(self) -> None:
        self.label = _stronger(self.praise, self.complaint)

    def supports(self, sentiment: Sentiment) -> bool:
        """Whether the clause has an opinion that is part of this overall sentiment."""
        return self.label != "neutral" and sentiment in (self.label, "mixed")


def overall_sentiment(judgements: Sequence[Judgement]) -> Sentiment:
    praise, complaint = _strongest(judgements)
    return "mixed" if min(praise, complaint) > DISSENT_PROBABILITY else _stronger(praise, complaint)


def polarity(judgements: Sequence[Judgement], sentiment: Sentiment) -> float:
    """The mean lean of the clauses that gave the sentiment, or of all if it is neutral."""
    deciding = [each for each in judgements if each.supports(sentiment)] or judgements
    lean = weight = 0.0
    for each in deciding:
        emphasis = EMPHASIS.get(each.clause.words[0].role, 1.0)
        lean += emphasis * (each.praise - each.complaint)
        weight += emphasis
    return lean / weight if deciding else 0.0


def chance(judgements: Sequence[Judgement], sentiment: Sentiment) -> float:
    """The probability of this sentiment before calibration, which is never quite 0 or 1."""
    praise, complaint = _strongest(judgements)
    on_praise = praise if sentiment in ("positive", "mixed") else 1 - praise
    on_complaint = complaint if sentiment in ("negative", "mixed") else 1 - complaint
    return min(max(on_praise * on_complaint, 0.001), 0.999)


def _stronger(praise: float, complaint: float) -> Sentiment:
    if max(praise, complaint) <= OPINION_PROBABILITY:
        return "neutral"
    return "positive" if praise > complaint else "negative"


def _strongest(judgements: Sequence[Judgement]) -> tuple[float, float]:
    praise = complaint = 0.0
    for each in judgements:
        praise, complaint = max(praise, each.praise), max(complaint, each.complaint)
    return praise, complaint
