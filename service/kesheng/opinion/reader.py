"""Read a comment: clauses, their features, weighted naive Bayes, and the verdict."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import starmap
from threading import Lock

from kesheng.opinion import verdict
from kesheng.opinion.aspects import Aspects, bundled_aspects
from kesheng.opinion.classifier import ClauseClassifier, NaiveBayesClassifier
from kesheng.opinion.comment import AspectOpinion, Comment, Sentiment
from kesheng.opinion.concerns import find_concerns
from kesheng.opinion.evidence import find_evidence
from kesheng.opinion.model import BUNDLED_MODEL, Calibration, OpinionModel
from kesheng.opinion.remarks import find_remarks
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause, split_clauses
from kesheng.text.homophones import Homophones
from kesheng.text.lexicon import DEFINITION, TELLING_WORDS
from kesheng.text.normalize import normalize
from kesheng.text.usage import Usage
from kesheng.text.words import shared_segmenter


class OpinionReader:
    """Reads comments with one model. Threads may share it.

    A `classifier` judges the clauses in place of the model's naive Bayes. The model then still
    finds clauses and repairs homophones, but its calibration does not apply.
    """

    def __init__(
        self,
        model: OpinionModel,
        *,
        aspects: Aspects | None = None,
        classifier: ClauseClassifier | None = None,
    ) -> None:
        self.aspects = bundled_aspects() if aspects is None else aspects
        self._segmenter = shared_segmenter()
        listed = [*self.aspects.words, *TELLING_WORDS]
        usage = Usage(model.sightings(), listed, self._segmenter.chance)
        self._homophones = Homophones(usage, model.familiar_pairs)
        self._pauses = model.pauses
        self._classifier = NaiveBayesClassifier(model) if classifier is None else classifier
        self._calibration = model.calibration if classifier is None else Calibration()
        weights = model.digest() + (b"" if classifier is None else classifier.digest())
        # The word lists change readings as the weights do, so they are part of the version.
        lists = self.aspects.definition + DEFINITION
        self.version: str = hashlib.sha256(weights + lists.encode()).hexdigest()[:12]

    def read(self, text: str) -> Comment:
        clauses = self._clauses(text)
        judgements = self._classifier.judge(clauses)
        sentiment = verdict.overall_sentiment(judgements)
        assigned = self.aspects.assign(clauses, [judgement.label for judgement in judgements])
        aspects, teaching = self._read_aspects(judgements, assigned, sentiment)
        deciding = [each for each in judgements if each.supports(sentiment)]
        return Comment(
            text=text,
            sentiment=sentiment,
            polarity=verdict.polarity(deciding or judgements),
            confidence=self._calibration.apply(verdict.chance(judgements, sentiment)),
            aspects=aspects,
            evidence=find_evidence(text, deciding),
            teaching=teaching,
            remarks=find_remarks(judgements, assigned, sentiment),
            concerns=find_concerns(text),
            model_version=self.version,
        )

    def _clauses(self, text: str) -> list[Clause]:
        plain = normalize(text)
        words = self._segmenter.cut(plain)
        if (repaired := self._homophones.repair(plain, words)) != plain:
            words = self._segmenter.cut(repaired)
        return split_clauses(words, self._pauses)

    def _read_aspects(
        self, judgements: Sequence[Judgement], assigned: Sequence[list[str]], sentiment: Sentiment
    ) -> tuple[tuple[AspectOpinion, ...], Sentiment]:
        """The opinion of each aspect, and of the teaching apart from the room."""
        by_aspect: dict[str, list[Judgement]] = defaultdict(list)
        on_teaching = []
        for judgement, keys in zip(judgements, assigned, strict=True):
            if judgement.supports(sentiment):
                for key in keys:
                    by_aspect[key].append(judgement)
            if self.aspects.are_scored(keys):
                on_teaching.append(judgement)
        aspects = tuple(starmap(_aspect_opinion, by_aspect.items()))
        if len(on_teaching) == len(judgements):
            return aspects, sentiment
        return aspects, verdict.overall_sentiment(on_teaching)


def _aspect_opinion(key: str, judgements: Sequence[Judgement]) -> AspectOpinion:
    sentiment = verdict.overall_sentiment(judgements)
    deciding = [each for each in judgements if each.supports(sentiment)]
    return AspectOpinion(aspect=key, sentiment=sentiment, polarity=verdict.polarity(deciding))


_loading = Lock()


def bundled_reader() -> OpinionReader:
    """The reader that ships with Kesheng. The first call loads it, jieba included."""
    with _loading:
        return _load_bundled()


@cache
def _load_bundled() -> OpinionReader:
    return OpinionReader(OpinionModel.load(BUNDLED_MODEL))
