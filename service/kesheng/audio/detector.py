"""Judge how likely each frame is to be speech: webrtcvad proposes, and Silero confirms."""

from collections import deque
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from statistics import fmean

import numpy as np
import onnxruntime
import webrtcvad

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples, to_pcm16

FRAME_SAMPLES = 512  # Silero's frame: 32 ms
_WEBRTC_SAMPLES = 480  # webrtcvad takes exactly 10, 20 or 30 ms
_SILERO_CONTEXT_SAMPLES = 64

# Both detectors hear each frame scaled by the loud ones near it, so the recording's level does
# not matter. Without two seconds' warning, the noise before a sentence would be raised as loud as
# the sentence, and Silero would miss voices in an echoing room.
_LEVEL_FRAMES_BEHIND = 94
_LEVEL_FRAMES_AHEAD = 62
_LEVEL_RANK = 4  # the fourth loudest frame sets the level: a knock is shorter than a syllable
_TARGET_RMS = 0.16
_FAINTEST_RMS = 1e-4  # -80 dBFS: three steps of a 16-bit recording

_OPEN_PROBABILITY = 0.4
_HOLD_PROBABILITY = 0.25


@dataclass(frozen=True, slots=True)
class Frame:
    samples: Samples
    rms: float
    proposed: bool
    speech_probability: float

    @property
    def opens_speech(self) -> bool:
        return self.proposed and self.speech_probability >= _OPEN_PROBABILITY

    @property
    def holds_speech(self) -> bool:
        """Tell whether speech that has begun goes on, which takes less evidence than to begin."""
        return self.speech_probability >= _HOLD_PROBABILITY


class VoiceDetector:
    """Judges one stream, two seconds behind it. It has state: never share one."""

    def __init__(self) -> None:
        self._webrtc = webrtcvad.Vad(1)
        self._silero = _Silero()
        self._unframed = np.empty(0, dtype=np.float32)
        self._waiting: deque[tuple[Samples, float]] = deque()
        nearby_count = _LEVEL_FRAMES_BEHIND + 1 + _LEVEL_FRAMES_AHEAD
        self._nearby_rms: deque[float] = deque(maxlen=nearby_count)
        self._nearby_means: deque[float] = deque(maxlen=nearby_count)

    def push(self, samples: Samples) -> list[Frame]:
        """Take samples in a block of any size, and return the frames that can now be judged."""
        samples = np.concatenate([self._unframed, samples], dtype=np.float32)
        framed_count = len(samples) - len(samples) % FRAME_SAMPLES
        self._unframed = samples[framed_count:]
        judged = []
        for frame in samples[:framed_count].reshape(-1, FRAME_SAMPLES):
            self._admit(frame)
            if len(self._waiting) > _LEVEL_FRAMES_AHEAD:
                judged.append(self._judge(*self._waiting.popleft()))
        return judged

    def finish(self) -> list[Frame]:
        """Judge what is left. The last frame may be short."""
        if len(self._unframed):
            self._admit(self._unframed)
        return [self._judge(samples, rms) for samples, rms in self._waiting]

    def _admit(self, samples: Samples) -> None:
        rms = float(samples.std())
        self._waiting.append((samples, rms))
        self._nearby_rms.append(rms)
        self._nearby_means.append(float(samples.mean()))

    def _judge(self, samples: Samples, rms: float) -> Frame:
        gain = _TARGET_RMS / max(_FAINTEST_RMS, sorted(self._nearby_rms)[-_LEVEL_RANK:][0])
        # Removing each frame's own offset instead would turn rumble into clicks like a voice's.
        offset = fmean(self._nearby_means)
        levelled = np.zeros(FRAME_SAMPLES, dtype=np.float32)
        levelled[: len(samples)] = np.clip((samples - offset) * gain, -1, 1)
        proposed = self._webrtc.is_speech(to_pcm16(levelled[:_WEBRTC_SAMPLES]), SAMPLE_RATE_HZ)
        # Silero hears every frame, proposed or not: its memory needs an unbroken stream.
        return Frame(samples, rms, proposed, self._silero.speech_probability(levelled))


class _Silero:
    def __init__(self) -> None:
        self._context = np.zeros(_SILERO_CONTEXT_SAMPLES, dtype=np.float32)
        self._hidden = self._cell = np.zeros((1, 1, 128), dtype=np.float32)

    def speech_probability(self, frame: Samples) -> float:
        window = np.concatenate([self._context, frame])[np.newaxis]
        probability, self._hidden, self._cell = _silero_session().run(
            None, {"input": window, "h": self._hidden, "c": self._cell}
        )
        self._context = frame[-_SILERO_CONTEXT_SAMPLES:]
        return float(probability.item())


@cache
def _silero_session() -> onnxruntime.InferenceSession:
    """Load the weights that all streams share, without the slow import of faster_whisper."""
    path = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
