"""A next model from labelled comments: the last one's counts continued, or a recipe's."""

from dataclasses import replace

import numpy as np

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats, Mask
from kesheng.estimators.naive_bayes import WeightedNaiveBayes
from kesheng.opinion.model import CLAUSE_LABELS, OpinionModel
from kesheng.opinion.school.clause_labels import MIN_COMMENTS, Guesses, LabelledClauses
from kesheng.opinion.study.recipe import Recipe
from kesheng.opinion.study.text_model import TextModel

# The most that one training may add to a label's count, as a share of it. Files of ratings are
# large, mostly praise and often wrong, and would drown what the model knows.
MAX_GROWTH_FROM_RATINGS = 0.05
MAX_GROWTH_FROM_SENTIMENTS = 0.5
# A new word brings several features that say the same, so each gets a part of a full say.
NEW_FEATURE_WEIGHT = 0.3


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
    is_widespread = table.reach(chosen) >= MIN_COMMENTS
    return add_counts(table, guesses, weights, np.where(is_widespread, NEW_FEATURE_WEIGHT, 0))


def add_counts(
    table: LabelledClauses, guesses: Guesses, weights: Floats, new_feature_weight: Floats
) -> OpinionModel:
    """`partial_fit` from the model's counts. A new feature of weight 0 is not kept."""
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
    rows = table.presence[guesses.clauses][:, columns]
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
    """A classifier from these comments alone, with no counts from before."""
    guesses = _guess(table, chosen)
    labels = [CLAUSE_LABELS[label] for label in guesses.labels]
    if not {"positive", "negative"} <= set(labels):
        raise BadInput("A model made from nothing needs both praise and complaints to learn from.")
    texts = [table.texts[clause] for clause in guesses.clauses]
    return TextModel.fit(recipe, texts, labels, min_documents=MIN_COMMENTS)


def _guess(table: LabelledClauses, chosen: Mask) -> Guesses:
    offered = any(comment.label == "neutral" for comment in table.comments)
    return table.guess(chosen, neutral_is_offered=offered)
