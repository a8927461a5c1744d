"""What every speech engine offers."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from kesheng.audio.pcm import Samples


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start_s: float  # from the first sample that the recogniser was given
    end_s: float


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str  # simplified Chinese with Chinese punctuation; empty if nothing was said
    words: tuple[Word, ...] = ()  # from engines that time their words


class Recognizer(Protocol):
    """A loaded model. Threads may share one, and no call affects the next."""

    def transcribe(self, samples: Samples) -> Utterance:
        """Recognise one speech segment."""


@runtime_checkable
class AligningRecognizer(Recognizer, Protocol):
    """An engine for which word times are extra work."""

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        """The same text as `transcribe`, with its words if the model can time them."""


class RecognitionStream(Protocol):
    """One speaker's sound as it arrives. It belongs to one thread."""

    def push(self, samples: Samples) -> str:
        """Return all that has been heard so far. Its last words may yet change."""

    def finish(self) -> Utterance: ...


@runtime_checkable
class StreamingRecognizer(Recognizer, Protocol):
    def open_stream(self) -> RecognitionStream: ...
