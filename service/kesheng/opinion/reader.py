"""Read a comment: clauses, their features, weighted naive Bayes, and the verdict."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import exp
from threading import Lock

from kesheng.opinion import verdict
from kesheng.opinion.aspects import BUNDLED_ASPECTS, Aspects
from kesheng.opinion.comment import AspectOpinion, Comment, Sentiment
from kesheng.opinion.evidence import find_evidence
from kesheng.opinion.model import BUNDLED_MODEL, OpinionModel
from kesheng.opinion.verdict import Judgement
from kesheng.text.clauses import Clause, split_clauses
from kesheng.text.features import features_by_word, is_wording
from kesheng.text.homophones import Homophones
from kesheng.text.lexicon import ROLES
from kesheng.text.normalize import normalize
from kesheng.text.words import shared_segmenter


class OpinionReader:
    """Reads comments with one model. Threads may share it."""

    def __init__(self, model: OpinionModel) -> None:
        self._segmenter = shared_segmenter()
        self._aspects = Aspects(BUNDLED_ASPECTS.read_text(encoding="utf-8"))
        self._homophones = Homophones([*self._aspects.words, *ROLES], set(model.familiar_pairs))
        self._pauses = model.pauses
        self._calibration = model.calibration
        self._prior = model.prior_log_odds()
        self._log_odds = model.feature_log_odds()
        # The word lists change readings as the weights do, so they are part of the version.
        lists = self._aspects.definition + "".join(word + role for word, role in ROLES.items())
        self.version: str = hashlib.sha256(model.digest() + lists.encode()).hexdigest()[:12]

    def read(self, text: str) -> Comment:
        judgements = [self._judge(clause) for clause in self._clauses(text)]
        sentiment = verdict.overall_sentiment(judgements)
        aspects, teaching = self._read_aspects(judgements, sentiment)
        return Comment(
            text=text,
            sentiment=sentiment,
            polarity=verdict.polarity(judgements, sentiment),
            confidence=self._calibration.apply(verdict.chance(judgements, sentiment)),
            aspects=aspects,
            evidence=find_evidence(text, (each for each in judgements if each.supports(sentiment))),
            teaching=teaching,
        )

    def _clauses(self, text: str) -> list[Clause]:
        plain = normalize(text)
        words = self._segmenter.cut(plain)
        if (repaired := self._homophones.repair(plain, words)) != plain:
            words = self._segmenter.cut(repaired)
        return split_clauses(words, self._pauses)

    def _judge(self, clause: Clause) -> Judgement:
        praise, complaint = self._prior
        counted: set[str] = set()  # a feature counts once in a clause
        word_weights = []
        for features in features_by_word(clause):
            lean_before = praise - complaint
            for feature in features:
                if (log_odds := self._log_odds.get(feature)) and feature not in counted:
                    counted.add(feature)
                    praise += log_odds[0]
                    complaint += log_odds[1]
            word_weights.append(praise - complaint - lean_before)
        if not any(map(is_wording, counted)):
            return Judgement(clause, 0.0, 0.0, word_weights)
        top = max(praise, complaint, 0.0)
        praise, complaint, neutral = exp(praise - top), exp(complaint - top), exp(-top)
        total = praise + complaint + neutral
        return Judgement(clause, praise / total, complaint / total, word_weights)

    def _read_aspects(
        self, judgements: Sequence[Judgement], sentiment: Sentiment
    ) -> tuple[tuple[AspectOpinion, ...], Sentiment]:
        """The opinion of each aspect, and of the teaching apart from the room."""
        labels = [judgement.label for judgement in judgements]
        assigned = self._aspects.assign([judgement.clause for judgement in judgements], labels)
        by_aspect: dict[str, list[Judgement]] = defaultdict(list)
        on_teaching = []
        for judgement, keys in zip(judgements, assigned, strict=True):
            if judgement.supports(sentiment):
                for key in keys:
                    by_aspect[key].append(judgement)
            if self._aspects.are_scored(keys):
                on_teaching.append(judgement)
        aspects = tuple(_aspect_opinion(key, about) for key, about in by_aspect.items())
        if len(on_teaching) == len(judgements):
            return aspects, sentiment
        return aspects, verdict.overall_sentiment(on_teaching)


def _aspect_opinion(key: str, judgements: Sequence[Judgement]) -> AspectOpinion:
    sentiment = verdict.overall_sentiment(judgements)
    return AspectOpinion(
        aspect=key, sentiment=sentiment, polarity=verdict.polarity(judgements, sentiment)
    )


_loading = Lock()


def bundled_reader() -> OpinionReader:
    """The reader that ships with Kesheng. The first call loads it, jieba included."""
    with _loading:
        return _load_bundled()


@cache
def _load_bundled() -> OpinionReader:
    return OpinionReader(OpinionModel.load(BUNDLED_MODEL))
