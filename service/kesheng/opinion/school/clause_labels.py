"""From labels on whole comments to labels on clauses, which is what the model counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit, softmax

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.opinion.labelled import Labelled
from kesheng.opinion.model import CLAUSE_LABELS, CLAUSE_SHARES, OpinionModel
from kesheng.opinion.presence import Presence
from kesheng.opinion.study.text_model import join_words
from kesheng.text.clauses import split_clauses
from kesheng.text.features import features_by_word
from kesheng.text.lexicon import Role
from kesheng.text.normalize import normalize
from kesheng.text.words import shared_segmenter

POSITIVE, NEGATIVE, NEUTRAL = range(len(CLAUSE_LABELS))
SIDES = {"positive": (POSITIVE,), "negative": (NEGATIVE,), "mixed": (POSITIVE, NEGATIVE)}
# Wording from fewer comments could quote one student, so a model keeps none.
MIN_COMMENTS = 3
# A new feature's lean is taken as if it had also been seen in this many average comments.
AVERAGE_COMMENTS = 4
# A clause with only a rating behind it is counted if its label is at least this likely.
SURE = 0.8


class Guesses(NamedTuple):
    clauses: Indexes
    labels: Indexes  # places in CLAUSE_LABELS


@dataclass(frozen=True, eq=False)
class LabelledClauses:
    """A row for each clause. The columns are the model's features, and then those new to it."""

    model: OpinionModel
    comments: Sequence[Labelled]
    new_features: list[str]
    presence: sparse.csr_array  # how often the clause has the feature
    comment_of: Indexes
    texts: list[str]
    asks: Mask

    @classmethod
    def of(cls, model: OpinionModel, comments: Sequence[Labelled]) -> Self:
        presence = Presence(model.features)
        comment_of, texts, asks = [], [], []
        for index, comment in enumerate(comments):
            words = shared_segmenter().cut(normalize(comment.text))
            for clause in split_clauses(words, model.pauses):
                presence.add(features_by_word(clause))
                comment_of.append(index)
                texts.append(join_words([word.text for word in clause.words]))
                asks.append(clause.has(Role.QUESTION))
        return cls(
            model,
            comments,
            presence.features[len(model.features) :],
            presence.matrix(),
            np.array(comment_of, dtype=np.intp),
            texts,
            np.array(asks, dtype=bool),
        )

    def reach(self, chosen: Mask) -> NDArray[np.int64]:
        """For each new feature, how many of the chosen comments have it."""
        clauses = np.flatnonzero(chosen[self.comment_of])
        in_comment = sparse.csr_array(
            (np.ones(len(clauses)), (self.comment_of[clauses], clauses)),
            shape=(len(self.comments), len(self.texts)),
        )
        return np.asarray((in_comment @ self.presence[:, len(self.model.features) :] > 0).sum(0))

    def guess(self, chosen: Mask, *, neutral_is_offered: bool) -> Guesses:
        """Label the chosen comments' clauses, by the model's reading and the comment's label.

        A rating only tips the balance, since one star often comes with praise. A sentiment is
        obeyed, except that a labeller who had to pick a side cannot make a question an opinion.
        """
        clauses = np.flatnonzero(chosen[self.comment_of])
        comment_of = self.comment_of[clauses]
        scores = self._log_likelihood(clauses)
        reads_neutral = softmax(scores + np.log(self.model.class_count), axis=1)[:, NEUTRAL] > 0.5
        shares = np.array([CLAUSE_SHARES[comment.label] for comment in self.comments])
        scores += np.log(shares[comment_of])
        scores += np.outer(self._lean_of_new_wording(chosen, clauses), [1, -1, 0])
        chances = softmax(scores, axis=1)
        labels, counted = chances.argmax(axis=1), chances.max(axis=1) >= SURE

        for own in np.split(np.arange(len(clauses)), np.flatnonzero(np.diff(comment_of)) + 1):
            label = self.comments[comment_of[own[0]]].label if len(own) else None
            if label == "neutral":
                labels[own], counted[own] = NEUTRAL, True
            elif len(own) < len(sides := SIDES.get(label or "", ())):
                counted[own] = False  # mixed within one clause
            elif sides:
                _obey(sides, own, chances, labels, counted)
        if not neutral_is_offered:
            labels[reads_neutral & self.asks[clauses]] = NEUTRAL
        return Guesses(clauses[counted], labels[counted])

    def _log_likelihood(self, clauses: Indexes) -> Floats:
        weighted = self.model.log_likelihood() * self.model.feature_weight
        return np.asarray(self.presence[clauses][:, : len(self.model.features)] @ weighted.T)

    def _lean_of_new_wording(self, chosen: Mask, clauses: Indexes) -> Floats:
        """The log-odds for praise of each clause's most telling feature that the model lacks."""
        sentiments = np.array([comment.sentiment or "" for comment in self.comments])
        for_, against = (chosen & (sentiments == side) for side in ("positive", "negative"))
        if not (for_.any() and against.any() and self.new_features and len(clauses)):
            return np.zeros(len(clauses))
        usual = for_.sum() / (for_.sum() + against.sum())
        praised, seen = self.reach(for_), self.reach(for_ | against)
        lean = logit((praised + AVERAGE_COMMENTS * usual) / (seen + AVERAGE_COMMENTS))
        lean = np.where(seen >= MIN_COMMENTS, lean - logit(usual), 0)
        found = sparse.csr_array((self.presence[clauses][:, len(self.model.features) :] > 0) * lean)
        most, least = (each(axis=1).toarray().ravel() for each in (found.max, found.min))
        return np.asarray(np.maximum(most, 0) + np.minimum(least, 0))


def _obey(
    sides: Sequence[int], own: Indexes, chances: Floats, labels: Indexes, counted: Mask
) -> None:
    """Give each of a comment's sides to its likeliest clause, and count none for another side."""
    counted[own] &= np.isin(labels[own], [*sides, NEUTRAL])
    for side in sides:
        likeliest = own[chances[own, side].argmax()]
        labels[likeliest], counted[likeliest] = side, True
        own = own[own != likeliest]
