"""A recogniser that knows the classroom's words, and a course's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from kesheng.audio.pcm import Samples
from kesheng.speech.recognizer import AligningRecognizer, Recognizer, Utterance
from kesheng.text.spelling import Speller


def with_vocabulary(recognizer: Recognizer, terms: tuple[str, ...] = ()) -> AligningRecognizer:
    return _Informed(recognizer, _speller(terms))


@lru_cache(maxsize=32)
def _speller(terms: tuple[str, ...]) -> Speller:
    return Speller(terms)


class _Informed:
    def __init__(self, engine: Recognizer, speller: Speller) -> None:
        self._engine, self._speller = engine, speller

    def transcribe(self, samples: Samples) -> Utterance:
        return self._hear(self._engine.transcribe, samples)

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        if isinstance(self._engine, AligningRecognizer):
            return self._hear(self._engine.transcribe_with_times, samples)
        return self.transcribe(samples)

    def _hear(self, transcribe: Callable[[Samples], Utterance], samples: Samples) -> Utterance:
        utterance = transcribe(samples)
        return replace(utterance, text=self._speller.correct(utterance.text))
