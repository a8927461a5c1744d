"""Cut a stream of sound into the stretches where someone speaks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kesheng.audio.detector import FRAME_SAMPLES, Frame, VoiceDetector
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples


def _frames(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE_HZ / FRAME_SAMPLES)


MAX_SEGMENT_S = 20  # well inside Whisper's 30 s window and its limit on tokens

_MAX_FRAMES = _frames(MAX_SEGMENT_S)
_LEAD_FRAMES = _frames(0.5)  # detectors react late, and a lost 不 flips the meaning
_TRAIL_FRAMES = _frames(0.3)
_PAUSE_FRAMES = _frames(0.9)
_QUIET_SPAN_FRAMES = _frames(0.16)  # longer than the closure inside a word

# Clatter can pass for speech for a frame or two. One clear syllable lasts longer.
_SURE_PROBABILITY = 0.5
_MIN_SURE_FRAMES = _frames(0.13)


@dataclass(frozen=True, slots=True, eq=False)
class SpeechSegment:
    start_s: float
    end_s: float
    samples: Samples


class Segmenter:
    """Push one stream in blocks of any size, then finish. Segments are in order and apart."""

    def __init__(self) -> None:
        self._detector = VoiceDetector()
        self._frames: list[Frame] = []  # the open segment or, with none, the look-back
        self._start_sample = 0
        self._frames_since_speech: int | None = None  # None while no segment is open
        self._sure_count = 0

    def push(self, samples: Samples) -> list[SpeechSegment]:
        """Return the segments that these samples complete."""
        return self._follow(self._detector.push(samples))

    def finish(self) -> list[SpeechSegment]:
        segments = self._follow(self._detector.finish())
        return segments + self._close()

    def _follow(self, frames: Iterable[Frame]) -> list[SpeechSegment]:
        return [segment for frame in frames for segment in self._step(frame)]

    def _step(self, frame: Frame) -> list[SpeechSegment]:
        self._frames.append(frame)
        if self._frames_since_speech is None:
            if not frame.opens_speech:
                self._drop(max(0, len(self._frames) - _LEAD_FRAMES))
                return []
            self._frames_since_speech = self._sure_count = 0

        self._sure_count += frame.speech_probability >= _SURE_PROBABILITY
        self._frames_since_speech = 0 if frame.holds_speech else self._frames_since_speech + 1
        full = len(self._frames) >= _MAX_FRAMES
        if self._frames_since_speech >= (_TRAIL_FRAMES if full else _PAUSE_FRAMES):
            return self._close()
        return self._take(self._quietest_cut()) if full else []

    def _close(self) -> list[SpeechSegment]:
        if self._frames_since_speech is None:
            return []
        surplus = max(0, self._frames_since_speech - _TRAIL_FRAMES)
        self._frames_since_speech = None
        return self._take(len(self._frames) - surplus)

    def _quietest_cut(self) -> int:
        """Choose where to cut a speaker who never pauses: in the later half, leaving a second."""
        first, last = _MAX_FRAMES // 2, _MAX_FRAMES - _frames(1)
        rms = [frame.rms for frame in self._frames[first:last]]
        loudness = np.convolve(rms, np.ones(_QUIET_SPAN_FRAMES), mode="valid")
        return first + int(loudness.argmin()) + _QUIET_SPAN_FRAMES // 2

    def _take(self, frame_count: int) -> list[SpeechSegment]:
        start_s = self._start_sample / SAMPLE_RATE_HZ
        samples = np.concatenate([frame.samples for frame in self._frames[:frame_count]])
        self._drop(frame_count)
        if self._sure_count < _MIN_SURE_FRAMES:
            return []
        return [SpeechSegment(start_s, self._start_sample / SAMPLE_RATE_HZ, samples)]

    def _drop(self, frame_count: int) -> None:
        self._start_sample += sum(len(frame.samples) for frame in self._frames[:frame_count])
        del self._frames[:frame_count]


def find_speech(blocks: Iterable[Samples]) -> Iterator[SpeechSegment]:
    """Yield the speech segments in a stream of 16 kHz mono blocks, in order and timed."""
    segmenter = Segmenter()
    for block in blocks:
        yield from segmenter.push(block)
    yield from segmenter.finish()
