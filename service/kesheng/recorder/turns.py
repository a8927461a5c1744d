"""Find where one student's comment ends. Each is a vote, so a turn must never be split."""

from abc import ABC, abstractmethod
from enum import Enum, auto

import numpy as np

from kesheng.audio.detector import Frame, VoiceDetector
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.audio.segmenter import find_speech
from kesheng.feedback.limits import MAX_AUDIO_SECONDS

DEFAULT_PAUSE_S = 2.5  # longer than a pause for thought, shorter than a change of speaker

_MAX_SAMPLES = (MAX_AUDIO_SECONDS - 1) * SAMPLE_RATE_HZ  # an encoder adds a little
_MARGIN_SAMPLES = SAMPLE_RATE_HZ // 2  # detectors and fingers are late, and a lost 不 matters
_RELEASE_SAMPLES = round(0.8 * SAMPLE_RATE_HZ)  # a held key repeats sooner than this
_LEFT_SAMPLES = 8 * SAMPLE_RATE_HZ  # of silence, after which the speaker has gone
_OVERTIME_SAMPLES = 30 * SAMPLE_RATE_HZ


class Phase(Enum):
    WAITING = auto()
    RECORDING = auto()
    FULL = auto()  # the turn goes on, but its comment can hold no more


class Turns(ABC):
    """Push one stream in blocks of any size, then finish. Both return the comments that ended."""

    def __init__(self) -> None:
        self._look_back: Samples = np.empty(0, dtype=np.float32)
        self._blocks: list[Samples] | None = None  # None between turns
        self._sample_count = 0

    @abstractmethod
    def push(self, samples: Samples) -> list[Samples]: ...

    def finish(self) -> list[Samples]:
        return self._end()

    @property
    def phase(self) -> Phase:
        if self._blocks is None:
            return Phase.WAITING
        return Phase.FULL if self._sample_count >= _MAX_SAMPLES else Phase.RECORDING

    @property
    def is_listening(self) -> bool:
        """Tell whether words spoken now would be part of a comment."""
        return self.phase is not Phase.FULL

    @property
    def elapsed_s(self) -> float:
        return min(self._sample_count, _MAX_SAMPLES) / SAMPLE_RATE_HZ

    def _begin(self) -> None:
        self._blocks, self._sample_count = [self._look_back], len(self._look_back)
        self._look_back = self._look_back[:0]

    def _keep(self, samples: Samples) -> None:
        if self._blocks is None:
            self._look_back = np.concatenate([self._look_back, samples])[-_MARGIN_SAMPLES:]
            return
        if self._sample_count < _MAX_SAMPLES:
            self._blocks.append(samples)
        self._sample_count += len(samples)

    def _end(self, surplus_samples: int = 0) -> list[Samples]:
        """End the turn, and return its comment, unless it was a cough or a key pressed in error."""
        blocks, kept_count = self._blocks, min(self._sample_count - surplus_samples, _MAX_SAMPLES)
        self._blocks, self._sample_count = None, 0
        if blocks is None or next(find_speech(blocks), None) is None:
            return []
        return [np.concatenate(blocks)[:kept_count]]


class HandsFree(Turns):
    """A voice begins a turn, and a pause ends it."""

    def __init__(self, pause_s: float = DEFAULT_PAUSE_S) -> None:
        super().__init__()
        self._detector = VoiceDetector()
        self._pause_samples = pause_s * SAMPLE_RATE_HZ
        self._quiet_samples = 0

    def push(self, samples: Samples) -> list[Samples]:
        return self._follow(self._detector.push(samples))

    def finish(self) -> list[Samples]:
        return self._follow(self._detector.finish()) + self._end_at_last_word()

    def _follow(self, frames: list[Frame]) -> list[Samples]:
        return [comment for frame in frames for comment in self._step(frame)]

    def _step(self, frame: Frame) -> list[Samples]:
        if frame.opens_speech and self.phase is Phase.WAITING:
            self._begin()
        self._keep(frame.samples)
        if self.phase is Phase.WAITING:
            return []
        self._quiet_samples = 0 if frame.holds_speech else self._quiet_samples + len(frame.samples)
        return self._end_at_last_word() if self._quiet_samples >= self._pause_samples else []

    def _end_at_last_word(self) -> list[Samples]:
        return self._end(max(0, self._quiet_samples - _MARGIN_SAMPLES))


class PushToTalk(Turns):
    """A key begins a turn, which ends a moment after the last further press.

    A terminal never reports a release, but it repeats a held key. So this one rule serves both
    those who tap twice and those who hold the key down.
    """

    def __init__(self) -> None:
        super().__init__()
        self._ends_at_sample: int | None = None

    @property
    def is_listening(self) -> bool:
        return self.phase is Phase.RECORDING

    def press(self) -> None:
        if self.phase is Phase.WAITING:
            self._begin()
            self._ends_at_sample = None
        else:
            self._ends_at_sample = self._sample_count + _RELEASE_SAMPLES

    def push(self, samples: Samples) -> list[Samples]:
        self._keep(samples)
        is_over = self._ends_at_sample is not None and self._sample_count >= self._ends_at_sample
        return self._end() if is_over else []


class Unattended(PushToTalk):
    """A key begins a turn in a room where a lecture may go on, and its speaker may walk away.

    A long silence ends the turn too. One that is still open well after its time is dropped, since
    it holds whatever the room said.
    """

    def __init__(self) -> None:
        super().__init__()
        self._detector = VoiceDetector()
        self._quiet_samples = 0

    def push(self, samples: Samples) -> list[Samples]:
        if self.phase is Phase.WAITING:
            return super().push(samples)
        for frame in self._detector.push(samples):
            quiet_samples = self._quiet_samples + len(frame.samples)
            self._quiet_samples = 0 if frame.holds_speech else quiet_samples
        if self._sample_count >= _MAX_SAMPLES + _OVERTIME_SAMPLES:
            self._blocks = None
            return self._end()
        return super().push(samples) or (
            self._end() if self._quiet_samples >= _LEFT_SAMPLES else []
        )

    def _begin(self) -> None:
        super()._begin()
        self._detector, self._quiet_samples = VoiceDetector(), 0
