"""Find the words that decided a comment, from the weights of their features."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from kesheng.opinion.classifier import Judgement
from kesheng.opinion.comment import Evidence, Remark
from kesheng.opinion.topics import SIGN_OF
from kesheng.text.clauses import Clause
from kesheng.text.lexicon import MODIFIERS, Role
from kesheng.text.scope import Scope

MAX_PHRASES = 6
MIN_SHARE_OF_STRONGEST = 0.4
LEADING = MODIFIERS | {Role.WISH}


Phrase = tuple[int, int, float]  # start, end and weight


def find_evidence(
    text: str, judgements: Iterable[Judgement], remarks: Iterable[Remark]
) -> tuple[Evidence, ...]:
    """Find the words in each remark that naive Bayes counted for the way it was read."""
    weighed = [phrase for each in judgements for phrase in _phrases(each.clause, each.word_weights)]
    phrases = [phrase for remark in remarks for phrase in _deciding_phrases(remark, weighed)]
    if len(phrases) > MAX_PHRASES:
        phrases = sorted(sorted(phrases, key=lambda phrase: -abs(phrase[2]))[:MAX_PHRASES])
    return tuple(
        Evidence(text=text[start:end], start=start, end=end, weight=weight)
        for start, end, weight in phrases
    )


def _deciding_phrases(remark: Remark, weighed: Sequence[Phrase]) -> list[Phrase]:
    first, last = (bisect_left(weighed, (at,)) for at in (remark.start, remark.end))
    inside, sign = weighed[first:last], SIGN_OF[remark.kind]
    floor = MIN_SHARE_OF_STRONGEST * max([0.0, *(sign * weight for *_, weight in inside)])
    return [phrase for phrase in inside if sign * phrase[2] > floor]


def _phrases(clause: Clause, word_weights: Sequence[float]) -> list[Phrase]:
    """Keep modifiers with their word: 无聊 alone would be false evidence of 一点也不无聊."""
    phrases: list[Phrase] = []
    particle, last_scope, open_ended = Role.PARTICLE, "", False
    for word, scope, weight in zip(clause.words, clause.scopes, word_weights, strict=True):
        is_particle = word.role is particle
        if phrases and (
            open_ended or is_particle or (scope and scope in (last_scope, Scope.NEGATED))
        ):
            phrases[-1] = phrases[-1][0], word.end, phrases[-1][2] + weight
        else:
            phrases.append((word.start, word.end, weight))
        open_ended = word.role in LEADING or (open_ended and is_particle)
        last_scope = scope
    return phrases
