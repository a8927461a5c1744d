"""The words that decided a comment, from the weights of their features."""

from collections.abc import Iterable, Sequence

from kesheng.opinion.comment import Evidence
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import MODIFIERS, Role
from kesheng.text.scope import Scope

MAX_PHRASES = 6
MIN_SHARE_OF_STRONGEST = 0.4
LEADING = MODIFIERS | {Role.WISH}


Phrase = tuple[int, int, float]  # start, end and weight


def find_evidence(text: str, opinions: Iterable[Judgement]) -> tuple[Evidence, ...]:
    phrases = [phrase for opinion in opinions for phrase in _deciding_phrases(opinion)]
    if len(phrases) > MAX_PHRASES:
        phrases = sorted(sorted(phrases, key=lambda phrase: -abs(phrase[2]))[:MAX_PHRASES])
    return tuple(
        Evidence(text=text[start:end], start=start, end=end, weight=weight)
        for start, end, weight in phrases
    )


def _deciding_phrases(opinion: Judgement) -> list[Phrase]:
    spans, weights = _phrases(opinion.clause, opinion.word_weights)
    sign, strongest = (1, max(weights)) if opinion.label == "positive" else (-1, -min(weights))
    floor = MIN_SHARE_OF_STRONGEST * max(strongest, 0.0)
    return [(*spans[at], weight) for at, weight in enumerate(weights) if sign * weight > floor]


def _phrases(
    clause: Clause, word_weights: Sequence[float]
) -> tuple[list[tuple[int, int]], list[float]]:
    """Keep modifiers with their word: 无聊 alone would be false evidence of 一点也不无聊."""
    spans: list[tuple[int, int]] = []
    weights: list[float] = []
    particle, last_scope, open_ended = Role.PARTICLE, "", False
    for word, scope, weight in zip(clause.words, clause.scopes, word_weights, strict=True):
        is_particle = word.role is particle
        if spans and (
            open_ended or is_particle or (scope and scope in (last_scope, Scope.NEGATED))
        ):
            spans[-1] = spans[-1][0], word.end
            weights[-1] += weight
        else:
            spans.append((word.start, word.end))
            weights.append(weight)
        open_ended = word.role in LEADING or (open_ended and is_particle)
        last_scope = scope
    return spans, weights
