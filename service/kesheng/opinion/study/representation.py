"""Turn terms into numbers: which terms occur, or the TF-IDF-weighted mean of their vectors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from kesheng.errors import BadInput, Unavailable
from kesheng.opinion.study.recipe import Recipe
from kesheng.text.stop_words import corpus_stop_words

Documents = Sequence[Sequence[str]]

DIMENSIONS = 100
BINS = 5
# A small corpus needs many passes before its vectors differ from their random start.
TERMS_TO_TRAIN_ON, MIN_EPOCHS, MAX_EPOCHS = 1_000_000, 5, 50


@dataclass(frozen=True, eq=False)
class Vectorizer:
    vocabulary: list[str]
    # These three are for word2vec alone.
    idf: NDArray[Any] | None = None
    vectors: NDArray[Any] | None = None
    bin_edges: NDArray[Any] | None = None  # quantiles of each coordinate

    @classmethod
    def fit(cls, recipe: Recipe, documents: Documents, min_documents: int = 1) -> Self:
        spread = Counter(term for terms in documents for term in set(terms))
        stopped = corpus_stop_words(documents) if recipe.stop_words else set()
        vocabulary = sorted(t for t in spread.keys() - stopped if spread[t] >= min_documents)
        if not vocabulary:
            raise BadInput("The comments have too few words in common to learn from.")
        if recipe.representation == "terms":
            return cls(vocabulary)
        idf = 1 + np.log((1 + len(documents)) / (1 + np.array([spread[t] for t in vocabulary])))
        unbinned = cls(vocabulary, idf, _word2vec(documents, vocabulary))
        edges = np.quantile(unbinned.transform(documents), np.arange(1, BINS) / BINS, axis=0)
        return replace(unbinned, bin_edges=edges)

    @cached_property
    def _counter(self) -> CountVectorizer:
        counter = CountVectorizer(analyzer=list, lowercase=False, dtype=np.float64)
        return counter.set_params(vocabulary=self.vocabulary).fit([])

    def knows_any(self, terms: Sequence[str]) -> bool:
        return not self._counter.vocabulary_.keys().isdisjoint(terms)

    def transform(self, documents: Documents, *, as_categories: bool = False) -> Any:
        """Return a row for each document. Unknown terms are passed over."""
        counts = sparse.csr_array(self._counter.transform(documents))
        if self.vectors is None:
            return counts.sign()
        counts.data *= np.take(np.asarray(self.idf), counts.indices)
        means = (
            counts.astype(np.float32) @ self.vectors / np.maximum(counts.sum(axis=1), 1)[:, None]
        )
        return (means[:, None] > self.bin_edges).sum(axis=1) if as_categories else means


def _word2vec(documents: Documents, vocabulary: list[str]) -> NDArray[Any]:
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise Unavailable("word2vec needs gensim: pip install gensim.") from None
    kept = set(vocabulary)
    sentences = [[term for term in terms if term in kept] for terms in documents]
    epochs = int(np.clip(TERMS_TO_TRAIN_ON // sum(map(len, sentences)), MIN_EPOCHS, MAX_EPOCHS))
    # Skip-gram suits small corpora. With a second worker, no two runs would agree.
    model = Word2Vec(sentences, vector_size=DIMENSIONS, sg=1, min_count=1, epochs=epochs, workers=1)
    return np.asarray(model.wv[vocabulary])
