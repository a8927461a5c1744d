"""What decides whether a clause is praise, a complaint or neither."""

from collections.abc import Sequence
from math import exp
from typing import Protocol

from kesheng.opinion.model import OpinionModel
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause
from kesheng.text.features import features_by_word, is_wording


class ClauseClassifier(Protocol):
    """Threads may share one."""

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        """One judgement for each clause of a comment, which may have none."""

    def digest(self) -> bytes:
        """Differs between any two classifiers that could judge differently."""


class NaiveBayesClassifier:
    """An opinion model's weighted naive Bayes, as one look-up for each feature."""

    def __init__(self, model: OpinionModel) -> None:
        self._prior = model.prior_log_odds()
        self._log_odds = model.feature_log_odds()

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        return [self._judge(clause) for clause in clauses]

    def _judge(self, clause: Clause) -> Judgement:
        praise, complaint = self._prior
        counted: set[str] = set()  # a feature counts once in a clause
        word_weights = []
        for features in features_by_word(clause):
            lean_before = praise - complaint
            for feature in features:
                if (log_odds := self._log_odds.get(feature)) and feature not in counted:
                    counted.add(feature)
                    praise += log_odds[0]
                    complaint += log_odds[1]
            word_weights.append(praise - complaint - lean_before)
        if not any(map(is_wording, counted)):
            return Judgement(clause, 0.0, 0.0, word_weights)
        top = max(praise, complaint, 0.0)
        praise, complaint, neutral = exp(praise - top), exp(complaint - top), exp(-top)
        total = praise + complaint + neutral
        return Judgement(clause, praise / total, complaint / total, word_weights)
