"""Label the clauses of labelled comments, and learn a school's next model from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit, softmax

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.estimators.naive_bayes import WeightedNaiveBayes
from kesheng.opinion.feature_counts import FeatureCounts
from kesheng.opinion.labelled import Labelled
from kesheng.opinion.model import CLAUSE_LABELS, CLAUSE_SHARES, OpinionModel
from kesheng.opinion.study.recipe import Recipe
from kesheng.opinion.study.text_model import TextModel, join_words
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
# The most that one training may add to a label's count, as a share of it. Files of ratings are
# large, mostly praise and often wrong, and would drown what the model knows.
MAX_GROWTH_FROM_RATINGS = 0.05
MAX_GROWTH_FROM_SENTIMENTS = 0.5
# A new word brings several features that say the same, so each gets a part of a full say.
NEW_FEATURE_WEIGHT = 0.3


class Guesses(NamedTuple):
    clauses: Indexes
    labels: Indexes  # places in CLAUSE_LABELS


@dataclass(frozen=True, eq=False)
class LabelledClauses:
    """Counts each clause's features: first the model's, and then those that are new to it."""

    model: OpinionModel
    comments: Sequence[Labelled]
    new_features: list[str]
    counts: sparse.csr_array  # how often the clause has the feature
    comment_of: Indexes
    texts: list[str]
    asks: Mask

    @classmethod
    def of(cls, model: OpinionModel, comments: Sequence[Labelled]) -> Self:
        counts = FeatureCounts(model.features)
        comment_of, texts, asks = [], [], []
        for index, comment in enumerate(comments):
            words = shared_segmenter().cut(normalize(comment.text))
            for clause in split_clauses(words, model.pauses):
                counts.add(features_by_word(clause))
                comment_of.append(index)
                texts.append(join_words([word.text for word in clause.words]))
                asks.append(clause.has(Role.QUESTION))
        return cls(
            model,
            comments,
            counts.features[len(model.features) :],
            counts.matrix(),
            np.array(comment_of, dtype=np.intp),
            texts,
            np.array(asks, dtype=bool),
        )

    def comments_per_new_feature(self, chosen: Mask) -> NDArray[np.int64]:
        """Count, for each new feature, how many of the chosen comments have it."""
        clauses = np.flatnonzero(chosen[self.comment_of])
        in_comment = sparse.csr_array(
            (np.ones(len(clauses)), (self.comment_of[clauses], clauses)),
            shape=(len(self.comments), len(self.texts)),
        )
        return np.asarray((in_comment @ self.counts[:, len(self.model.features) :] > 0).sum(0))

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
                _follow_sentiment(sides, own, chances, labels, counted)
        if not neutral_is_offered:
            labels[reads_neutral & self.asks[clauses]] = NEUTRAL
        return Guesses(clauses[counted], labels[counted])

    def _log_likelihood(self, clauses: Indexes) -> Floats:
        weighted = self.model.log_likelihood() * self.model.feature_weight
        return np.asarray(self.counts[clauses][:, : len(self.model.features)] @ weighted.T)

    def _lean_of_new_wording(self, chosen: Mask, clauses: Indexes) -> Floats:
        """Return the log-odds for praise of each clause's most telling new feature."""
        sentiments = np.array([comment.sentiment or "" for comment in self.comments])
        for_, against = (chosen & (sentiments == side) for side in ("positive", "negative"))
        if not (for_.any() and against.any() and self.new_features and len(clauses)):
            return np.zeros(len(clauses))
        usual = for_.sum() / (for_.sum() + against.sum())
        praised, seen = (
            self.comments_per_new_feature(for_),
            self.comments_per_new_feature(for_ | against),
        )
        lean = logit((praised + AVERAGE_COMMENTS * usual) / (seen + AVERAGE_COMMENTS))
        lean = np.where(seen >= MIN_COMMENTS, lean - logit(usual), 0)
        found = sparse.csr_array((self.counts[clauses][:, len(self.model.features) :] > 0) * lean)
        most, least = (each(axis=1).toarray().ravel() for each in (found.max, found.min))
        return np.asarray(np.maximum(most, 0) + np.minimum(least, 0))


def _follow_sentiment(
    sides: Sequence[int], own: Indexes, chances: Floats, labels: Indexes, counted: Mask
) -> None:
    """Give each of a comment's sides to its likeliest clause, and count none for another side."""
    counted[own] &= np.isin(labels[own], [*sides, NEUTRAL])
    for side in sides:
        likeliest = own[chances[own, side].argmax()]
        labels[likeliest], counted[likeliest] = side, True
        own = own[own != likeliest]


def continue_counts(table: LabelledClauses, chosen: Mask) -> OpinionModel:
    guesses = _guess(table, chosen)
    rated = np.array([comment.is_rating for comment in table.comments])
    is_rated = rated[table.comment_of[guesses.clauses]]
    weights = np.ones(len(is_rated))
    for part, growth in (
        (is_rated, MAX_GROWTH_FROM_RATINGS),
        (~is_rated, MAX_GROWTH_FROM_SENTIMENTS),
    ):
        sizes = np.bincount(guesses.labels[part], minlength=len(CLAUSE_LABELS))
        by_label = np.minimum(1, growth * table.model.class_count / np.maximum(sizes, 1))
        weights[part] = by_label[guesses.labels[part]]
    is_widespread = table.comments_per_new_feature(chosen) >= MIN_COMMENTS
    return add_counts(table, guesses, weights, np.where(is_widespread, NEW_FEATURE_WEIGHT, 0))


def add_counts(
    table: LabelledClauses, guesses: Guesses, weights: Floats, new_feature_weight: Floats
) -> OpinionModel:
    """Add guessed clauses to the model's counts. A new feature of weight 0 is not kept."""
    model = table.model
    if not len(guesses.clauses):
        return model
    new = sorted(np.flatnonzero(new_feature_weight), key=table.new_features.__getitem__)
    features = [table.new_features[index] for index in new]

    bayes = WeightedNaiveBayes.from_counts(
        class_count=model.class_count,
        feature_count=np.pad(model.feature_count, [(0, 0), (0, len(new))]),
        feature_weight=np.append(model.feature_weight, new_feature_weight[new]),
        alpha=model.smoothing,
    )
    columns = [*range(len(model.features)), *(len(model.features) + index for index in new)]
    rows = table.counts[guesses.clauses][:, columns]
    bayes.partial_fit(rows, guesses.labels, sample_weight=weights)
    learned = replace(
        model,
        features=[*model.features, *features],
        class_count=bayes.class_count_.astype(np.float32),
        feature_count=bayes.feature_count_.astype(np.float32),
        feature_weight=bayes.feature_weight_.astype(np.float32),
    )
    untaught = np.pad(model.feature_log_odds() - model.taught, [(0, 0), (0, len(new))])
    return replace(learned, taught=(learned.feature_log_odds() - untaught).astype(np.float32))


def follow_recipe(recipe: Recipe, table: LabelledClauses, chosen: Mask) -> TextModel:
    """Train a classifier on the chosen comments alone, with no counts from before."""
    guesses = _guess(table, chosen)
    labels = [CLAUSE_LABELS[label] for label in guesses.labels]
    if not {"positive", "negative"} <= set(labels):
        raise BadInput("A model made from nothing needs both praise and complaints to learn from.")
    texts = [table.texts[clause] for clause in guesses.clauses]
    return TextModel.fit(recipe, texts, labels, min_documents=MIN_COMMENTS)


def _guess(table: LabelledClauses, chosen: Mask) -> Guesses:
    offered = any(comment.label == "neutral" for comment in table.comments)
    return table.guess(chosen, neutral_is_offered=offered)
