"""Train a text classifier to a recipe, save its two files, and use it on a comment's clauses."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats
from kesheng.opinion.classifier import Judgement
from kesheng.opinion.study.recipe import Recipe
from kesheng.opinion.study.representation import Documents, Vectorizer
from kesheng.text.clauses import Clause
from kesheng.text.segmenters import segment

# Each word's weight takes a reading of its own, so only a clause's first words are given one.
MAX_WEIGHED_WORDS = 40


@dataclass(frozen=True, eq=False)
class TextModel:
    recipe: Recipe
    vectorizer: Vectorizer
    estimator: Any

    @classmethod
    def fit(
        cls, recipe: Recipe, texts: Sequence[str], labels: ArrayLike, min_documents: int = 1
    ) -> Self:
        """Train on labelled texts, weighing every label equally. Terms in too few are not kept."""
        documents = [segment(text, recipe.segmenter) for text in texts]
        vectorizer = Vectorizer.fit(recipe, documents, min_documents)
        rows = vectorizer.transform(documents, as_categories=recipe.needs_categories)
        return cls(
            recipe, vectorizer, recipe.estimator().fit(rows, labels, balanced_weights(labels))
        )

    def predict(self, texts: Sequence[str]) -> NDArray[Any]:
        best = self._probabilities(self._documents(texts)).argmax(axis=1)
        return np.asarray(self.estimator.classes_[best])

    def judge(self, clauses: Sequence[Clause]) -> list[Judgement]:
        """Judge each clause for the reader, given a model whose labels are sentiments."""
        return [self._judge(clause) for clause in clauses]

    def digest(self) -> bytes:
        arrays = b"".join(array.tobytes() for _, array in sorted(self._arrays().items()))
        return hashlib.sha256(self._json().encode() + arrays).digest()

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / "recipe.npz", allow_pickle=False, **self._arrays())
        (folder / "recipe.json").write_text(self._json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / "recipe.json").read_text(encoding="utf-8"))
            with (folder / "recipe.npz").open("rb") as file, np.load(file) as saved:
                arrays = dict(saved)
            recipe = Recipe(**fields["recipe"])
            estimator = recipe.estimator()
            for name in [name for name in arrays if name.endswith("_")]:
                setattr(estimator, name, arrays.pop(name)[()])
            return cls(recipe, Vectorizer(fields["vocabulary"], **arrays), estimator)
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise BadInput("{folder} holds a damaged opinion model.", folder=folder) from None

    def _judge(self, clause: Clause) -> Judgement:
        """Judge a clause. A word weighs the log-odds of praise that are lost without it."""
        words = [word.text for word in clause.words]
        weighed = range(min(len(words), MAX_WEIGHED_WORDS))
        variants = [words, *([*words[:index], " ", *words[index + 1 :]] for index in weighed)]
        documents = self._documents(list(map(join_words, variants)))
        weights = np.zeros(len(words))
        if not self.vectorizer.knows_any(documents[0]):
            return Judgement(clause, 0.0, 0.0, weights.tolist())
        by_label = dict(zip(self.estimator.classes_, self._probabilities(documents).T, strict=True))
        praise, complaint = by_label["positive"], by_label["negative"]
        lean = np.log(praise + 1e-12) - np.log(complaint + 1e-12)
        weights[weighed] = lean[0] - lean[1:]
        return Judgement(clause, float(praise[0]), float(complaint[0]), weights.tolist())

    def _documents(self, texts: Sequence[str]) -> Documents:
        return [segment(text, self.recipe.segmenter) for text in texts]

    def _probabilities(self, documents: Documents) -> Floats:
        rows = self.vectorizer.transform(documents, as_categories=self.recipe.needs_categories)
        return np.asarray(self.estimator.predict_proba(rows))

    def _arrays(self) -> dict[str, NDArray[Any]]:
        """Return the estimator's fitted state, whose names end in _, and the vectorizer's."""
        fitted = {name: value for name, value in vars(self.estimator).items() if name.endswith("_")}
        own = {name: getattr(self.vectorizer, name) for name in ("idf", "vectors", "bin_edges")}
        return {name: np.asarray(each) for name, each in (fitted | own).items() if each is not None}

    def _json(self) -> str:
        fields = {"recipe": asdict(self.recipe), "vocabulary": self.vectorizer.vocabulary}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def join_words(words: Sequence[str]) -> str:
    """Join a clause's words, with the spaces that English words need."""
    return "".join(f" {word} " if word.isascii() else word for word in words)


def balanced_weights(labels: ArrayLike) -> Floats:
    """Return row weights of at most 1 that give each label the same total."""
    _, label_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.asarray(sizes.min() / sizes[label_of])
