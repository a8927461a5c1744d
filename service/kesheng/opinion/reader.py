"""Read comments with jieba, weighted naive Bayes and the language encoder."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from threading import Lock

from kesheng.opinion import verdict
from kesheng.opinion.aspects import Aspects, bundled_aspects
from kesheng.opinion.blend import SAY_IN_SENTIMENT, SAY_OF_SCHOOL, blend
from kesheng.opinion.classifier import ClauseClassifier, NaiveBayesClassifier
from kesheng.opinion.comment import Comment
from kesheng.opinion.encoder import Encoder, Scores
from kesheng.opinion.evidence import find_evidence
from kesheng.opinion.installation import chosen_encoder
from kesheng.opinion.model import BUNDLED_MODEL, Calibration, OpinionModel
from kesheng.opinion.remarks import find_remarks
from kesheng.opinion.topic_model import TopicModel, bundled_topics
from kesheng.settings import Settings, load_settings
from kesheng.text.clauses import split_clauses
from kesheng.text.homophones import Homophones
from kesheng.text.lexicon import DEFINITION, TELLING_WORDS
from kesheng.text.normalize import normalize
from kesheng.text.usage import Usage
from kesheng.text.words import Word, shared_segmenter

# Enough to fill the encoder's batches with texts of like length.
TEXTS_AT_ONCE = 512


class OpinionReader:
    """Reads comments with one model. Threads may share it.

    The `settings`, by default the computer's own, say whether the encoder takes part.
    A `classifier` judges the clauses in place of the model's naive Bayes. The model then still
    finds clauses and repairs homophones.
    """

    def __init__(
        self,
        model: OpinionModel,
        *,
        aspects: Aspects | None = None,
        classifier: ClauseClassifier | None = None,
        topics: TopicModel | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.aspects = bundled_aspects() if aspects is None else aspects
        self.encoder: Encoder | None = chosen_encoder(settings or load_settings())
        self._segmenter = shared_segmenter()
        listed = [*self.aspects.words, *TELLING_WORDS]
        usage = Usage(model.sightings(), listed, self._segmenter.chance)
        self._homophones = Homophones(usage, model.familiar_pairs)
        self._pauses = model.pauses
        self._classifier = classifier or (
            NaiveBayesClassifier(model, say=SAY_IN_SENTIMENT, school_say=SAY_OF_SCHOOL)
            if self.encoder
            else NaiveBayesClassifier(model)
        )
        self._topics = topics or bundled_topics()
        # A model's calibration is of its own naive Bayes alone.
        self._calibration = Calibration() if classifier or self.encoder else model.calibration
        weights = model.digest() + (b"" if classifier is None else classifier.digest())
        # The word lists change readings as the weights do, so they are part of the version.
        rest = self._topics.digest + self.aspects.definition + DEFINITION
        rest += self.encoder.digest if self.encoder else ""
        self.version: str = hashlib.sha256(weights + rest.encode()).hexdigest()[:12]

    def read(self, text: str) -> Comment:
        return next(self.read_many([text]))

    def read_many(self, texts: Iterable[str]) -> Iterator[Comment]:
        """Read in order, and in less time than one by one."""
        remaining = iter(texts)
        while some := list(islice(remaining, TEXTS_AT_ONCE)):
            words = {text: self._words(text) for text in some}
            encoded = self._encode(words)
            yield from (self._judge(text, words[text], encoded.get(text)) for text in some)

    def encode(self, texts: Iterable[str]) -> dict[str, Scores]:
        """Do the slow part of reading, which will do for all of a school's models."""
        return self._encode({text: self._words(text) for text in texts}) if self.encoder else {}

    def read_encoded(self, text: str, encoded: Scores | None) -> Comment:
        """Finish the reading that `encode` began, on this reader or another."""
        return self._judge(text, self._words(text), encoded)

    def _encode(self, words: Mapping[str, Sequence[Word]]) -> dict[str, Scores]:
        if self.encoder is None:
            return {}
        texts = list(filter(str.strip, words))
        # Respelling swaps characters one for one, so the scores line up with the text.
        respelled = ["".join(word.text for word in words[text]) for text in texts]
        return dict(zip(texts, self.encoder.score(respelled), strict=True))

    def _judge(self, text: str, words: list[Word], encoded: Scores | None) -> Comment:
        clauses = split_clauses(words, self._pauses)
        judgements = self._classifier.judge(clauses)
        chances = blend(words, judgements, self._topics, encoded)
        chances = verdict.without_doubtful_praise(chances)
        remarks = tuple(find_remarks(words, clauses, chances, verdict.signs(chances), self.aspects))
        scored = [remark for remark in remarks if self.aspects.are_scored(remark.aspects)]
        teaching, only_wishes = verdict.teaching(scored)
        return Comment(
            text=text,
            sentiment=verdict.sentiment(remarks),
            polarity=verdict.polarity(chances, remarks, clauses),
            confidence=self._calibration.apply(verdict.confidence(chances)),
            aspects=verdict.aspect_opinions(remarks, clauses),
            evidence=find_evidence(text, judgements, remarks),
            teaching=teaching,
            only_wishes=only_wishes,
            remarks=remarks,
            concerns=verdict.concerns(chances),
            model_version=self.version,
        )

    def _words(self, text: str) -> list[Word]:
        plain = normalize(text or " ")
        words = self._segmenter.cut(plain)
        repaired = self._homophones.repair(plain, words)
        return words if repaired == plain else self._segmenter.cut(repaired)


_loading = Lock()
# A reader takes tens of megabytes, so settings that choose the same encoder share one.
_bundled: dict[Encoder | None, OpinionReader] = {}


def bundled_reader(settings: Settings | None = None) -> OpinionReader:
    """The reader that ships with Kesheng. The first call loads it, jieba included."""
    encoder = chosen_encoder(settings or load_settings())
    with _loading:
        if encoder not in _bundled:
            _bundled[encoder] = OpinionReader(OpinionModel.load(BUNDLED_MODEL), settings=settings)
        return _bundled[encoder]
