"""Weigh what the encoder and naive Bayes each make of a comment."""

from bisect import bisect_right
from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kesheng.estimators.arrays import Floats
from kesheng.opinion.classifier import Judgement
from kesheng.opinion.encoder import Scores
from kesheng.opinion.topic_model import TopicModel
from kesheng.opinion.topics import CONCERNS, KINDS, SIGN_OF
from kesheng.text.lexicon import Role
from kesheng.text.words import Word

# Naive Bayes's log-odds count for this much of the encoder's, as found on the development rows.
SAY_IN_SENTIMENT = 0.25
SAY_IN_REMARKS = 0.25
SAY_IN_REPORTS = 0.5
# A few dozen examples teach a word about as much as the encoder can hold against it.
SAY_OF_SCHOOL = 2.0
# A report is judged by its own few words, so that the rest of a long comment cannot hide it.
REPORT_WORDS = 8
REPORT_CHARACTERS = 4
# The worst few words of any comment look worse than they are, by about these log-odds.
REPORT_DOUBT = 1.2
# Of several clauses, one often leans the other way by chance, so the weaker side's probability is
# raised to a power. With the encoder it must pass 0.76. With naive Bayes alone, unless the speaker
# has marked a contrast, it must pass 0.76 in a comment of two clauses and 0.91 in four or more.
DOUBT_WITH_ENCODER = 2.5
DOUBT_FOR_EACH_OTHER_CLAUSE = 2.5
MAX_DOUBT = 7.5
CONTRASTS = frozenset({Role.CONCESSION, Role.CONTRAST})
CHANCE_WITH_NO_WORD = 0.1
TINY = 1e-15

_SIDE_OF_KIND = list(SIGN_OF.values())


class Chances(NamedTuple):
    """The chances of what a comment holds, and of what each of its words is part of."""

    praise: float
    complaint: float
    report: float
    kinds: Floats  # logarithms, in a row for each word and a column for each of KINDS
    topics: Floats  # the same for TOPICS


def blend(
    words: Sequence[Word],
    judgements: Sequence[Judgement],
    topics: TopicModel,
    encoded: Scores | None,
) -> Chances:
    """Without `encoded`, naive Bayes decides alone."""
    by_word = topics.by_word(words)
    say = 1.0 if encoded is None else SAY_IN_REMARKS
    scores = _by_clause(words, judgements, say * by_word[:, :-1], say * topics.prior[:-1])
    report = topics.prior[-1] + _greatest_run(by_word[:, -1]) - REPORT_DOUBT
    sides = _strongest(judgements)
    if encoded is None:
        doubt = _doubt_alone(judgements)
    else:
        doubt = DOUBT_WITH_ENCODER
        sides = expit(np.add(encoded[:2], list(map(_log_odds, sides)))).tolist()
        report = (
            encoded.report + _most_alarming(encoded.by_character)
        ) / 2 + SAY_IN_REPORTS * report
        starts, lengths = [word.start for word in words], [[len(word.text)] for word in words]
        scores += np.add.reduceat(encoded.by_character, starts) / lengths
    kinds, by_topic = _normalised(scores[:, : len(KINDS)]), _normalised(scores[:, len(KINDS) :])
    return Chances(*_doubting_the_weaker(*sides, doubt), float(expit(report)), kinds, by_topic)


def _by_clause(
    words: Sequence[Word], judgements: Sequence[Judgement], by_word: np.ndarray, prior: np.ndarray
) -> Floats:
    """Give each word its clause's scores. One in no clause, such as 本来以为, joins the next."""
    ends = [each.clause.words[-1].end for each in judgements[:-1]]
    clause_of = [bisect_right(ends, word.start) for word in words]
    firsts = np.searchsorted(clause_of, range(len(ends) + 1))
    scores = np.add.reduceat(by_word, firsts, dtype=float) + prior
    for row, (_, praise, complaint, _) in zip(scores, judgements, strict=False):
        if praise or complaint:
            sides = np.log(np.maximum([1 - praise - complaint, praise, complaint], TINY))
            row[: len(KINDS)] += sides[_SIDE_OF_KIND]
    return np.asarray(scores[clause_of])


def _greatest_run(log_odds: np.ndarray) -> float:
    """Return the greatest sum of up to REPORT_WORDS neighbours."""
    lengths = range(1, min(len(log_odds), REPORT_WORDS) + 1)
    return max(float(np.convolve(log_odds, np.ones(n), "valid").max()) for n in lengths)


def _most_alarming(by_character: np.ndarray) -> float:
    """Return the log-odds of a concern, over the few characters where they are highest."""
    topics = by_character[:, len(KINDS) :]
    concerns, others = topics[:, -len(CONCERNS) :], topics[:, : -len(CONCERNS)]
    log_odds = np.logaddexp.reduce(concerns, 1, float) - np.logaddexp.reduce(others, 1, float)
    length = min(len(log_odds), REPORT_CHARACTERS)
    return float(np.convolve(log_odds, np.ones(length) / length, "valid").max())


def _strongest(judgements: Sequence[Judgement]) -> tuple[float, float]:
    praise = max((each.praise for each in judgements), default=0.0)
    return praise, max((each.complaint for each in judgements), default=0.0)


def _doubt_alone(judgements: Sequence[Judgement]) -> float:
    if any(CONTRASTS & each.clause.roles for each in judgements):
        return 1.0
    return min(DOUBT_FOR_EACH_OTHER_CLAUSE * (len(judgements) - 1), MAX_DOUBT)


def _doubting_the_weaker(praise: float, complaint: float, doubt: float) -> tuple[float, float]:
    if min(praise, complaint) <= 0.5:
        return praise, complaint
    return (praise, complaint**doubt) if praise > complaint else (praise**doubt, complaint)


def _log_odds(chance: float) -> float:
    """Naive Bayes gives exactly 0 when it knows no word, as in keys pressed at random."""
    chance = chance or CHANCE_WITH_NO_WORD
    return log(max(chance, TINY) / max(1 - chance, TINY))


def _normalised(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))
