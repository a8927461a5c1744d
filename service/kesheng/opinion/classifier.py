"""What decides whether a clause is praise, a complaint or neither."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import starmap
from math import exp
from typing import Protocol

from kesheng.opinion.model import OpinionModel
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause
from kesheng.text.features import structure_features, wording_features, wordings
from kesheng.text.scope import Scope

REMEMBERED_WORDINGS = 65_536


class ClauseClassifier(Protocol):
    """Threads may share one."""

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        """One judgement for each clause of a comment, which may have none."""

    def digest(self) -> bytes:
        """Differs between any two classifiers that could judge differently."""


class NaiveBayesClassifier:
    """An opinion model's weighted naive Bayes, as one look-up for each feature.

    The log-odds of praise and of complaint travel as the two parts of a complex number, which
    Python adds in one step.
    """

    def __init__(self, model: OpinionModel) -> None:
        self._prior = complex(*model.prior_log_odds())
        self._log_odds = {name: complex(*pair) for name, pair in model.feature_log_odds().items()}
        self._of_wording = lru_cache(REMEMBERED_WORDINGS)(partial(_sum_wording, self._log_odds))

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        return [self._judge(clause) for clause in clauses]

    def _judge(self, clause: Clause) -> Judgement:
        by_word = list(starmap(self._of_wording, wordings(clause)))
        for index, feature in structure_features(clause):
            by_word[index] += self._log_odds.get(feature, 0)
        word_weights = [each.real - each.imag for each in by_word]
        if not self._knows_a_word(clause):
            return Judgement(clause, 0.0, 0.0, word_weights)
        log_odds = sum(by_word, self._prior)
        top = max(log_odds.real, log_odds.imag, 0.0)
        praise, complaint = exp(log_odds.real - top), exp(log_odds.imag - top)
        total = praise + complaint + exp(-top)
        return Judgement(clause, praise / total, complaint / total, word_weights)

    def _knows_a_word(self, clause: Clause) -> bool:
        """Fragments and sounds of unknown words are no ground for an opinion."""
        return any(clause.roles) or any(f"w{word.text}" in self._log_odds for word in clause.words)


def _sum_wording(log_odds: Mapping[str, complex], last: str, word: str, scope: Scope) -> complex:
    return sum(filter(None, map(log_odds.get, wording_features(last, word, scope))), 0j)
