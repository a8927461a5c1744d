"""Define what every speech engine offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from kesheng.audio.pcm import Samples


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start_s: float  # from the first sample that the recogniser was given
    end_s: float

    def later_by(self, delay_s: float) -> "Word":
        return Word(self.text, self.start_s + delay_s, self.end_s + delay_s)


class Piece(NamedTuple):
    """Holds a part of an utterance's text, and the means to try other spellings on its sound."""

    text: str
    # Gives, for each of some texts, the negative log-probability of each of its characters.
    ear: Callable[[Sequence[str]], list[NDArray[np.float32]]]


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str  # simplified Chinese with Chinese punctuation; empty if nothing was said
    words: tuple[Word, ...] = ()  # from engines that time their words
    # From an engine that spells by ear. They hold megabytes, and belong to one thread.
    pieces: tuple[Piece, ...] = field(default=(), compare=False)


class Recognizer(Protocol):
    """A loaded model. Threads may share one, and no call affects the next."""

    def transcribe(self, samples: Samples) -> Utterance:
        """Recognise one speech segment."""


@runtime_checkable
class AligningRecognizer(Recognizer, Protocol):
    """An engine for which word times are extra work."""

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        """Return the same text as `transcribe`, with its words if the model can time them."""


class RecognitionStream(Protocol):
    """One speaker's sound as it arrives. It belongs to one thread."""

    def push(self, samples: Samples) -> str:
        """Return all that has been heard so far. Its last words may yet change."""

    def finish(self) -> Utterance: ...


@runtime_checkable
class StreamingRecognizer(Recognizer, Protocol):
    def open_stream(self) -> RecognitionStream: ...
