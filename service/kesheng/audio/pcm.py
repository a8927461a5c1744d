"""Define the one form that audio takes inside Kesheng, and convert it to and from bytes."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE_HZ = 16_000
Samples = NDArray[np.float32]  # mono, at SAMPLE_RATE_HZ, from -1 to 1

_FULL_SCALE = 32_768


def to_pcm16(samples: Samples) -> bytes:
    """Pack samples as signed 16-bit little-endian, with no header. Past full scale they clip."""
    steps = np.clip(np.rint(samples * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1)
    return steps.astype("<i2").tobytes()


def from_pcm16(data: bytes) -> Samples:
    """Unpack the bytes that `to_pcm16` made."""
    return np.frombuffer(data, dtype="<i2").astype(np.float32) / np.float32(_FULL_SCALE)
