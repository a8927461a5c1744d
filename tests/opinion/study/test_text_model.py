import sys

import numpy as np
import pytest

from kesheng.errors import Unavailable
from kesheng.opinion.study.recipe import Recipe
from kesheng.opinion.study.representation import Vectorizer
from kesheng.opinion.study.text_model import TextModel
from tests.school_helpers import needs_gensim, slang_rows

TEXTS, LABELS, _ = zip(*slang_rows(), strict=True)


@pytest.mark.parametrize("classifier", ["uniform", "correlation", "fitted", "bp"])
@pytest.mark.parametrize("representation", ["terms", pytest.param("word2vec", marks=needs_gensim)])
def test_a_saved_model_reads_alike_without_gensim(
    tmp_path, monkeypatch, classifier, representation
):
    model = TextModel.fit(Recipe(classifier, representation=representation), TEXTS, LABELS)
    model.save(tmp_path)
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    loaded = TextModel.load(tmp_path)
    assert loaded.digest() == model.digest()
    assert (loaded.predict(TEXTS) == model.predict(TEXTS)).all()
    assert np.mean(loaded.predict(TEXTS) == LABELS) > 0.6


@needs_gensim
def test_a_comments_vector_is_the_tf_idf_weighted_mean():
    vectorizer = Vectorizer.fit(Recipe(representation="word2vec"), [["a", "b"], ["a"], ["a"]])
    (a, b), rare = vectorizer.vectors, 1 + np.log(2)
    vectors = vectorizer.transform([["a", "b", "a", "unknown"], []])
    assert vectors.shape == (2, 100)
    assert vectors[0] == pytest.approx((2 * a + rare * b) / (2 + rare), abs=1e-7)
    assert not vectors[1].any()


def test_stop_words_leave_the_vocabulary():
    assert Vectorizer.fit(Recipe(stop_words=True), [["的", "不"]]).vocabulary == ["不"]


def test_a_missing_gensim_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(Unavailable, match="pip install gensim"):
        TextModel.fit(Recipe(representation="word2vec"), TEXTS, LABELS)
