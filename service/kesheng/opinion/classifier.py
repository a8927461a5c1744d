"""What decides whether a clause is praise, a complaint or neither."""

from collections.abc import Sequence
from math import exp
from typing import Protocol

from kesheng.opinion.model import OpinionModel
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause
from kesheng.text.features import FeatureSums, group_of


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
        log_odds = {name: complex(*pair) for name, pair in model.feature_log_odds().items()}
        self._known_words = {name[1:] for name in model.features if group_of(name) == "w"}
        self._sums = FeatureSums[complex](log_odds.get, 0j, self._known_words)

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        return [self._judge(clause) for clause in clauses]

    def _judge(self, clause: Clause) -> Judgement:
        by_word = self._sums.by_word(clause)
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
        return any(clause.roles) or not self._known_words.isdisjoint(clause.texts)
