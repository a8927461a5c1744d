"""From the probabilities of a comment's clauses to one sentiment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kesheng.opinion.comment import Sentiment
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import MILD, STRONG, Role
from kesheng.text.scope import Scope

OPINION_PROBABILITY = 0.5
# Of several clauses, one often leans the other way by chance. Unless the speaker has marked a
# contrast, its probability is raised to a power, so that it must pass 0.76 in a comment of two
# clauses and 0.91 in one of four or more.
DOUBT_FOR_EACH_OTHER_CLAUSE = 2.5
MAX_DOUBT = 7.5
# In 虽然 A，但是 B, the speaker's point is B.
EMPHASIS: dict[Role | None, float] = {Role.CONCESSION: 0.5, Role.CONTRAST: 1.5}
MILD_FORCE = 0.5
PLAIN_FORCE = 0.8


@dataclass(slots=True)
class Judgement:
    """A clause's probabilities of being praise and of being a complaint."""

    clause: Clause
    praise: float
    complaint: float
    word_weights: Sequence[float]  # the log-odds of praise over complaint that each word adds
    label: Sentiment = field(init=False)
    force: float = field(init=False)

    def __post_init__(self) -> None:
        self.label = _stronger(self.praise, self.complaint)
        self.force = _force(self.clause)

    def supports(self, sentiment: Sentiment) -> bool:
        """Whether the clause has an opinion that is part of this overall sentiment."""
        return self.label != "neutral" and sentiment in (self.label, "mixed")


def overall_sentiment(judgements: Sequence[Judgement]) -> Sentiment:
    praise, complaint = _strongest(judgements)
    is_mixed = min(praise, complaint) > OPINION_PROBABILITY
    return "mixed" if is_mixed else _stronger(praise, complaint)


def polarity(deciding: Sequence[Judgement]) -> float:
    """The mean lean of the clauses that gave the sentiment, or of all if it is neutral."""
    if not deciding:
        return 0.0
    lean = weight = 0.0
    for each in deciding:
        emphasis = EMPHASIS.get(each.clause.words[0].role, 1.0)
        lean += emphasis * (each.praise - each.complaint)
        weight += emphasis
    forces = [each.force for each in deciding if (each.praise - each.complaint) * lean >= 0]
    return lean / weight * max(forces)


def chance(judgements: Sequence[Judgement], sentiment: Sentiment) -> float:
    """The probability of this sentiment before calibration, which is never quite 0 or 1."""
    praise, complaint = _strongest(judgements)
    on_praise = praise if sentiment in ("positive", "mixed") else 1 - praise
    on_complaint = complaint if sentiment in ("negative", "mixed") else 1 - complaint
    return min(max(on_praise * on_complaint, 0.001), 0.999)


def _force(clause: Clause) -> float:
    """How strongly the clause is put: 非常好 is more than 好, and 好 more than 还行."""
    words = clause.texts
    if Scope.WISHED in clause.scopes or not MILD.isdisjoint(words):
        return MILD_FORCE
    if not STRONG.isdisjoint(words):
        return 1.0
    return MILD_FORCE if Scope.RELIEVED in clause.scopes else PLAIN_FORCE


def _stronger(praise: float, complaint: float) -> Sentiment:
    if praise <= OPINION_PROBABILITY and complaint <= OPINION_PROBABILITY:
        return "neutral"
    return "positive" if praise > complaint else "negative"


def _strongest(judgements: Sequence[Judgement]) -> tuple[float, float]:
    """The probabilities that the comment holds praise, and that it holds a complaint."""
    if len(judgements) == 1:
        return judgements[0].praise, judgements[0].complaint
    praise, complaint, marks_contrast = 0.0, 0.0, False
    for each in judgements:
        if each.praise > praise:
            praise = each.praise
        if each.complaint > complaint:
            complaint = each.complaint
        marks_contrast = marks_contrast or not each.clause.roles.isdisjoint(EMPHASIS)
    if marks_contrast or max(praise, complaint) <= OPINION_PROBABILITY:
        return praise, complaint
    doubt = min(DOUBT_FOR_EACH_OTHER_CLAUSE * (len(judgements) - 1), MAX_DOUBT)
    return (praise, complaint**doubt) if praise > complaint else (praise**doubt, complaint)
