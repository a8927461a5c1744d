"""What a comment's chances and remarks come to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from kesheng.opinion.blend import Chances
from kesheng.opinion.comment import AspectOpinion, Remark, Sentiment, sentiment_of
from kesheng.opinion.topics import CONCERNS, SIGN_OF, TOPICS, Concern
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import MILD, STRONG
from kesheng.text.scope import Scope

OPINION_CHANCE = 0.5
# Under a half, since a missed report reaches the one accused. Chosen on the development rows.
FLAG_CHANCE = 0.3
# From this chance of being a report, a comment is not flagged yet, but neither is it praise.
DOUBT_CHANCE = 0.2
SECOND_CONCERN_SHARE = 0.25
MILD_FORCE = 0.5
PLAIN_FORCE = 0.8

_CONCERN_COLUMNS = [TOPICS.index(concern) for concern in CONCERNS]


def without_doubtful_praise(chances: Chances) -> Chances:
    return chances._replace(praise=0.0) if chances.report > DOUBT_CHANCE else chances


def signs(chances: Chances) -> set[int]:
    """Return 1 if the comment praises, and -1 if it faults."""
    sides = {1: chances.praise, -1: chances.complaint}
    return {sign for sign, chance in sides.items() if chance > OPINION_CHANCE}


def concerns(chances: Chances) -> tuple[Concern, ...]:
    if chances.report <= FLAG_CHANCE:
        return ()
    weights = np.exp(chances.topics[:, _CONCERN_COLUMNS]).sum(axis=0)
    floor = min(SECOND_CONCERN_SHARE * weights.sum(), weights.max())
    return tuple(each for each, weight in zip(CONCERNS, weights, strict=True) if weight >= floor)


def sentiment(remarks: Iterable[Remark]) -> Sentiment:
    said = {SIGN_OF[remark.kind] for remark in remarks}
    return sentiment_of(praises=1 in said, faults=-1 in said)


def teaching(scored: Sequence[Remark]) -> tuple[Sentiment, bool]:
    """Return the opinion of the teaching, and whether it is faulted only by wishes."""
    kinds, whole = {remark.kind for remark in scored}, sentiment(scored)
    only_wishes = "suggestion" in kinds and "complaint" not in kinds
    return "positive" if only_wishes and whole == "mixed" else whole, only_wishes


def confidence(chances: Chances) -> float:
    """Return the chance that the sentiment is right, which is never quite 0 or 1."""
    praise, complaint = (max(chance, 1 - chance) for chance in chances[:2])
    return min(praise * complaint, 0.999)


def polarity(chances: Chances, remarks: Sequence[Remark], clauses: Sequence[Clause]) -> float:
    lean = chances.praise - chances.complaint
    agreeing = (remark for remark in remarks if SIGN_OF[remark.kind] * lean > 0)
    return lean * max((_force(remark, clauses) for remark in agreeing), default=MILD_FORCE)


def aspect_opinions(
    remarks: Sequence[Remark], clauses: Sequence[Clause]
) -> tuple[AspectOpinion, ...]:
    by_aspect = defaultdict(list)
    for remark in remarks:
        for key in remark.aspects:
            by_aspect[key].append(remark)
    return tuple(
        AspectOpinion(
            aspect=key,
            sentiment=sentiment(said),
            polarity=fmean(SIGN_OF[r.kind] * r.confidence * _force(r, clauses) for r in said),
        )
        for key, said in by_aspect.items()
    )


def _force(remark: Remark, clauses: Sequence[Clause]) -> float:
    """Say how strongly a remark is put: 非常好 is more than 好, and 好 more than 还行."""
    first, last = (
        bisect_right(clauses, at, key=lambda clause: clause.words[0].start)
        for at in (remark.start, remark.end - 1)
    )
    own = clauses[max(first - 1, 0) : last]
    words = {word for clause in own for word in clause.texts}
    if remark.kind == "suggestion" or words & MILD:
        return MILD_FORCE
    if words & STRONG:
        return 1.0
    return MILD_FORCE if any(Scope.RELIEVED in each.scopes for each in own) else PLAIN_FORCE
