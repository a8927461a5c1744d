"""Learn from a few comments whose reading a person has corrected."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kesheng.errors import BadInput, Conflict, TooLarge
from kesheng.opinion.comment import SENTIMENTS, Sentiment
from kesheng.opinion.labelled import Labelled, distinct, fingerprint
from kesheng.opinion.school.learning import LabelledClauses, add_counts
from kesheng.opinion.school.saved import SchoolModel
from kesheng.opinion.school.shelf import Shelf
from kesheng.opinion.school.trial import MAX_LOST_BASICS, Trial
from kesheng.settings import Settings

MAX_CORRECTIONS = 1000
# One count among thousands seldom changes a reading, so a correction counts for more until it does.
CORRECTION_WEIGHTS = (1, 3, 9, 27, 81)


@dataclass(frozen=True)
class Corrected:
    number: int | None  # of the model now in use, or None if there was nothing new to learn
    still_misread: list[str]


def learn_corrections(
    home: Path, corrections: Iterable[tuple[str, Sentiment]], settings: Settings | None = None
) -> Corrected:
    """Learn texts with their right sentiments, and put the model in use with no held-out trial."""
    latest = {fingerprint(text): Labelled(text, sentiment) for text, sentiment in corrections}
    if len(latest) > MAX_CORRECTIONS:
        raise TooLarge(
            "Use `kesheng train` for more than {limit} corrections.", limit=MAX_CORRECTIONS
        )
    rows = distinct(latest.values())
    if wrong := {row.label for row in rows} - set(SENTIMENTS):
        raise BadInput(
            "{label} is none of {known}.", label=repr(min(wrong)), known=", ".join(SENTIMENTS)
        )
    shelf, number = Shelf(home), None
    with shelf.locked():
        model = SchoolModel.load(shelf.active_folder())
        if model.recipe_model:
            raise Conflict("The model in use was made to a recipe, and cannot take corrections.")
        reader = model.reader(settings)
        trial = Trial(reader, rows)
        misread = trial.misread(reader, rows)
        # Someone may change their mind and change it back, so what is misread is always new.
        fresh = [row for row in rows if row.text in misread or not model.has_counted(row)]
        if fresh and (learned := _learn(model, fresh, trial, settings)):
            number = shelf.add(learned.save, source="corrections", rows=len(fresh)).number
            misread = trial.misread(learned.reader(settings), rows)
    return Corrected(number, misread)


def _learn(
    model: SchoolModel, rows: list[Labelled], trial: Trial, settings: Settings | None
) -> SchoolModel | None:
    table = LabelledClauses.of(model.counts, rows)
    guesses = table.guess(np.full(len(rows), True), neutral_is_offered=True)
    # Single words only: the pairs of one comment would chain back into its text.
    is_word = np.array([feature.startswith("w") for feature in table.new_features], dtype=float)
    learned = model.learned_with(rows, counted=True)
    best = None
    weights, misread = np.ones(len(rows)), np.full(len(rows), True)
    for weight in CORRECTION_WEIGHTS if len(guesses.clauses) else ():
        weights[misread] = weight
        counts = add_counts(table, guesses, weights[table.comment_of[guesses.clauses]], is_word)
        candidate = SchoolModel(counts, learned=learned)
        reader = candidate.reader(settings)
        if len(trial.lost_basics(reader)) > MAX_LOST_BASICS:
            break
        best = candidate
        misread = ~np.array(trial.are_read_right(reader, rows))
        if not misread.any():
            break
    return best
