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
from kesheng.opinion.topics import KINDS, SIGN_OF
from kesheng.text.lexicon import Role
from kesheng.text.words import Word

# Naive Bayes's log-odds count for this much of the encoder's, as found on the development rows.
SAY_IN_SENTIMENT = 0.25
SAY_IN_REMARKS = 0.25
SAY_IN_REPORTS = 0.25
REPORT_WORDS = 16
# Of several clauses, one often leans the other way by chance. Unless the speaker has marked a
# contrast, naive Bayes alone raises its probability to a power, so that it must pass 0.76 in a
# comment of two clauses and 0.91 in one of four or more.
DOUBT_FOR_EACH_OTHER_CLAUSE = 2.5
MAX_DOUBT = 7.5
CONTRASTS = frozenset({Role.CONCESSION, Role.CONTRAST})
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
    report = topics.prior[-1] + _greatest_run(by_word[:, -1])
    if encoded is None:
        praise, complaint = _strongest_with_doubt(judgements)
    else:
        praise, complaint = (
            expit(log_odds + _log_odds(chance)).item()
            for log_odds, chance in zip(encoded[:2], _strongest(judgements), strict=True)
        )
        report = encoded.report + SAY_IN_REPORTS * report
        starts, lengths = [word.start for word in words], [[len(word.text)] for word in words]
        scores += np.add.reduceat(encoded.by_character, starts) / lengths
    kinds, by_topic = _normalised(scores[:, : len(KINDS)]), _normalised(scores[:, len(KINDS) :])
    return Chances(praise, complaint, float(expit(report)), kinds, by_topic)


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
    """Add up a few words at a time, so that a report is not lost in a long comment."""
    return float(np.convolve(log_odds, np.ones(min(len(log_odds), REPORT_WORDS)), "valid").max())


def _strongest(judgements: Sequence[Judgement]) -> tuple[float, float]:
    praise = max((each.praise for each in judgements), default=0.0)
    return praise, max((each.complaint for each in judgements), default=0.0)


def _strongest_with_doubt(judgements: Sequence[Judgement]) -> tuple[float, float]:
    praise, complaint = _strongest(judgements)
    marks_contrast = any(CONTRASTS & each.clause.roles for each in judgements)
    if marks_contrast or min(praise, complaint) <= 0.5:
        return praise, complaint
    doubt = min(DOUBT_FOR_EACH_OTHER_CLAUSE * (len(judgements) - 1), MAX_DOUBT)
    return (praise, complaint**doubt) if praise > complaint else (praise**doubt, complaint)


def _log_odds(chance: float) -> float:
    """Naive Bayes gives exactly 0 when it knows no word, and then has nothing to add."""
    return log(max(chance, TINY) / max(1 - chance, TINY)) if chance else 0.0


def _normalised(scores: Floats) -> Floats:
    scores = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))
