"""A recogniser that knows the classroom's words, and a course's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from kesheng.audio.pcm import Samples
from kesheng.classroom.attendance import lapses_told
from kesheng.opinion.comment import Comment
from kesheng.opinion.votes import vote_of
from kesheng.speech.recognizer import (
    AligningRecognizer,
    BiasableRecognizer,
    Recognizer,
    Utterance,
)
from kesheng.text.glossary import borrow_terms
from kesheng.text.spelling import Speller


def with_vocabulary(recognizer: Recognizer, terms: tuple[str, ...] = ()) -> AligningRecognizer:
    return _Informed(recognizer, terms)


def hear_student(
    engine: Recognizer, samples: Samples, terms: tuple[str, ...], read: Callable[[str], Comment]
) -> str:
    """A teacher writes the terms, so they may respell a comment but not change how it counts."""
    heard = engine.transcribe(samples)
    text = _Informed(engine, terms).respell(heard, samples).text
    if not any(term in text for term in terms):
        return text
    without_terms = _Informed(engine, ()).respell(heard, samples).text
    if without_terms == text:
        return text
    return text if _effect(read(text)) == _effect(read(without_terms)) else without_terms


def _effect(comment: Comment) -> object:
    """Return all that a comment does to the grade, and tells the office."""
    return vote_of([comment]), comment.concerns, lapses_told([comment])


@lru_cache(maxsize=32)
def _speller(terms: tuple[str, ...]) -> Speller:
    return Speller(terms)


class _Informed:
    def __init__(self, engine: Recognizer, terms: tuple[str, ...]) -> None:
        self._engine, self._speller = engine, _speller(terms)

    def transcribe(self, samples: Samples) -> Utterance:
        return self.respell(self._engine.transcribe(samples), samples)

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        if isinstance(self._engine, AligningRecognizer):
            return self.respell(self._engine.transcribe_with_times(samples), samples)
        return self.transcribe(samples)

    def respell(self, heard: Utterance, samples: Samples) -> Utterance:
        text = self._speller.correct(self._speller.choose(heard.text, heard.rivals), heard.doubt)
        engine = self._engine
        if isinstance(engine, BiasableRecognizer) and (suspects := self._speller.suspects(text)):
            # A prompt costs other characters, and seeps into unclear sound. So it is given only
            # where a term may have been said, and its reading lends only the terms.
            prompted = engine.transcribe_expecting(samples, suspects)
            text = borrow_terms(text, self._speller.correct(prompted.text), suspects)
        return replace(heard, text=text)
