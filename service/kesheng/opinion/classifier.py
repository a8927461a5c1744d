"""Decide whether a clause is praise, a complaint or neither."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple, Protocol

from kesheng.opinion.model import OpinionModel
from kesheng.text.clauses import Clause
from kesheng.text.features import MARKS, features_by_word


class Judgement(NamedTuple):
    """A clause's chances of being praise and a complaint. Both are 0 if no word was known."""

    clause: Clause
    praise: float
    complaint: float
    word_weights: Sequence[float]  # the log-odds of praise over complaint that each word adds


class ClauseClassifier(Protocol):
    """Judges the clauses of comments. Threads may share one."""

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        """Return one judgement for each clause of a comment, which may have none."""

    def digest(self) -> bytes:
        """Return a hash that differs between any two classifiers that could judge differently."""


class NaiveBayesClassifier:
    """An opinion model's weighted naive Bayes, as one look-up for each feature."""

    def __init__(self, model: OpinionModel, say: float = 1.0, school_say: float = 1.0) -> None:
        """Scale the model's log-odds by `say`, and the part a school taught by `school_say`."""
        self._prior = [say * each for each in model.prior_log_odds()]
        log_odds = say * model.feature_log_odds() + (school_say - say) * model.taught
        self._log_odds = dict(
            zip(model.features, zip(*log_odds.tolist(), strict=True), strict=True)
        )
        self._known_words = {
            name[1:] for name in model.features if name[0] == "w" and name[1] not in MARKS
        }

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        return [self._judge(clause) for clause in clauses]

    def _judge(self, clause: Clause) -> Judgement:
        praise, complaint = self._prior
        word_weights = []
        for features in features_by_word(clause):
            lean = praise - complaint
            for for_praise, for_complaint in filter(None, map(self._log_odds.get, features)):
                praise += for_praise
                complaint += for_complaint
            word_weights.append(praise - complaint - lean)
        if not self._knows_a_word(clause):
            return Judgement(clause, 0.0, 0.0, word_weights)
        top = max(praise, complaint, 0.0)
        praise, complaint = exp(praise - top), exp(complaint - top)
        total = praise + complaint + exp(-top)
        return Judgement(clause, praise / total, complaint / total, word_weights)

    def _knows_a_word(self, clause: Clause) -> bool:
        """Fragments and sounds of unknown words are no ground for an opinion."""
        return any(clause.roles) or not self._known_words.isdisjoint(clause.texts)
