"""Describe a choice among the published method's steps."""

from dataclasses import dataclass
from typing import Any, Literal

from kesheng.estimators.bp_network import BPNetwork
from kesheng.estimators.naive_bayes import WeightedCategoricalNB, WeightedNaiveBayes

Classifier = Literal["uniform", "correlation", "fitted", "bp"]
Representation = Literal["terms", "word2vec"]


@dataclass(frozen=True)
class Recipe:
    classifier: Classifier = "fitted"  # naive Bayes with these weights, or the BP network
    segmenter: str = "jieba"  # a key of kesheng.text.segmenters.SEGMENTERS
    representation: Representation = "terms"
    stop_words: bool = False

    @property
    def needs_categories(self) -> bool:
        """Tell whether a vector's coordinates must become categories for naive Bayes to count."""
        return self.representation == "word2vec" and self.classifier != "bp"

    def estimator(self) -> Any:
        if self.classifier == "bp":
            return BPNetwork()
        if self.needs_categories:
            return WeightedCategoricalNB(self.classifier)
        return WeightedNaiveBayes(self.classifier)
