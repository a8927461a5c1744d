"""The words that decided a comment, from the weights of their features."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kesheng.opinion.comment import Evidence
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import MODIFIERS, Role
from kesheng.text.scope import Scope

MAX_PHRASES = 6
MIN_SHARE_OF_STRONGEST = 0.4
LEADING = MODIFIERS | {Role.WISH}


class Phrase(NamedTuple):
    start: int
    end: int
    weight: float


def find_evidence(text: str, opinions: Iterable[Judgement]) -> tuple[Evidence, ...]:
    phrases = [phrase for opinion in opinions for phrase in _deciding_phrases(opinion)]
    strongest = sorted(phrases, key=lambda phrase: -abs(phrase.weight))[:MAX_PHRASES]
    return tuple(
        Evidence(text=text[start:end], start=start, end=end, weight=weight)
        for start, end, weight in sorted(strongest)
    )


def _deciding_phrases(opinion: Judgement) -> list[Phrase]:
    sign = 1 if opinion.label == "positive" else -1
    phrases = list(_phrases(opinion.clause, opinion.word_weights))
    floor = MIN_SHARE_OF_STRONGEST * max(0.0, *(sign * phrase.weight for phrase in phrases))
    return [phrase for phrase in phrases if sign * phrase.weight > floor]


def _phrases(clause: Clause, weights: Sequence[float]) -> Iterator[Phrase]:
    """Keep modifiers with their word: 无聊 alone would be false evidence of 一点也不无聊."""
    words, last_scope = clause.words, Scope.STATED
    start, total, open_ended = 0, 0.0, False
    for index, (word, scope) in enumerate(zip(words, clause.scopes, strict=True)):
        is_particle = word.role is Role.PARTICLE
        in_reach = scope and scope in (last_scope, Scope.NEGATED)
        if index and not (open_ended or in_reach or is_particle):
            yield Phrase(words[start].start, words[index - 1].end, total)
            start, total = index, 0.0
        total += weights[index]
        open_ended = word.role in LEADING or (open_ended and is_particle)
        last_scope = scope
    yield Phrase(words[start].start, words[-1].end, total)
