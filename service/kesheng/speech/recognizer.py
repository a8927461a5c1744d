"""Define what every speech engine offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from kesheng.audio.pcm import Samples


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start_s: float  # from the first sample that the recogniser was given
    end_s: float

    def later_by(self, delay_s: float) -> "Word":
        return Word(self.text, self.start_s + delay_s, self.end_s + delay_s)


class Rival(NamedTuple):
    """A reading that an engine thought less likely."""

    text: str
    extra_cost: float  # the natural logarithm of how many times less


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str  # simplified Chinese with Chinese punctuation; empty if nothing was said
    words: tuple[Word, ...] = ()  # from engines that time their words
    # From 0 to 1, from an engine that spells by ear and so writes words that do not exist.
    doubt: float = 0
    rivals: tuple[Rival, ...] = ()


class Recognizer(Protocol):
    """A loaded model. Threads may share one, and no call affects the next."""

    def transcribe(self, samples: Samples) -> Utterance:
        """Recognise one speech segment."""


@runtime_checkable
class AligningRecognizer(Recognizer, Protocol):
    """An engine for which word times are extra work."""

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        """Return the same text as `transcribe`, with its words if the model can time them."""


@runtime_checkable
class BiasableRecognizer(Recognizer, Protocol):
    def transcribe_expecting(self, samples: Samples, terms: Sequence[str]) -> Utterance:
        """Recognise a segment, leaning towards these few terms where the sound allows."""


class RecognitionStream(Protocol):
    """One speaker's sound as it arrives. It belongs to one thread."""

    def push(self, samples: Samples) -> str:
        """Return all that has been heard so far. Its last words may yet change."""

    def finish(self) -> Utterance: ...


@runtime_checkable
class StreamingRecognizer(Recognizer, Protocol):
    def open_stream(self) -> RecognitionStream: ...
