"""Define what Whisper's rules need of the library that runs it, which differs on a GPU."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kesheng.networks.weights import Floats

Ids = tuple[int, ...]

STEP_S = 0.02  # of the encoder's output, and so of Whisper's timestamps
WINDOW_STEPS = 1500
BEAM_SIZE = 5  # 8 is no more accurate


class Specials(NamedTuple):
    """Holds the numbers of the tokens that are no text. The timestamps come last."""

    end: int
    start: int
    english: int
    no_speech: int
    first_timestamp: int


class Found(NamedTuple):
    ids: Ids
    log_probability: float
    no_speech_probability: float


class Encoded(Protocol):
    """One stretch of sound, as the encoder left it. It belongs to one thread at a time."""

    def search(self, start_ids: Ids, max_tokens: int, repetition_penalty: float) -> Found:
        """Find the likeliest tokens to follow `start_ids`, with timestamps among them."""

    def english_probabilities(self, windows: Sequence[range]) -> list[float]:
        """Judge the language by each range of steps alone."""

    def log_likelihoods(self, start_ids: Ids, texts: Sequence[Ids]) -> list[Floats]:
        """Score every token of each text, as read with no timestamps."""

    def first_steps(self, start_ids: Ids, ids: Ids, step_count: int) -> list[int]:
        """Return the step at which each token begins, and last the one at which the text ends."""


class Runtime(Protocol):
    """Whisper's weights, ready to run. Threads may share them."""

    mel_bands: int

    def encode(self, features: Floats, *, exactly: bool) -> Encoded:
        """Unless told to work `exactly`, it may save on the part of the window with no sound."""
