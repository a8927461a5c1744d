"""Mix channels down to one, without losing the voice to faults of cheap microphones."""

import numpy as np
from numpy.typing import NDArray

from kesheng.audio.pcm import Samples

Channels = NDArray[np.float32]  # a row for each instant, a column for each channel

_INVERTED_BELOW_CORRELATION = -0.5


def to_mono(block: Channels) -> Samples:
    """Mix about a second of sound. The result is finite, centred on zero and within full scale."""
    channels = np.nan_to_num(block, nan=0, posinf=0, neginf=0).astype(np.float64)
    # Float recordings may run far past full scale: turn those down, and clip only stray peaks.
    if np.abs(channels).max() > 1:
        channels = np.clip(channels / max(1, np.quantile(np.abs(channels), 0.99)), -1, 1)
    channels -= channels.mean(axis=0)
    mixed = channels @ _polarities(channels) / channels.shape[1]
    mono: Samples = np.clip(mixed, -1, 1).astype(np.float32)
    return mono


def _polarities(channels: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return -1 for each channel that is inverted and would cancel the others, and else 1."""
    covariance = channels.T @ channels
    power = covariance.diagonal()
    loudest = power.argmax()
    opposed = covariance[loudest] < _INVERTED_BELOW_CORRELATION * np.sqrt(power * power[loudest])
    # The first channel sets the sign, so that it holds from block to block.
    return np.where(opposed == opposed[0], 1.0, -1.0)
