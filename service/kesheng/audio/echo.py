"""Take a room's echo out of a speech segment, by weighted prediction error (Nakatani et al., 2010).

At each frequency, what can be predicted from sound some way back is echo: speech changes too fast.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kesheng.audio.pcm import Samples

Spectrum = NDArray[np.complex64]  # a row for each frequency, a column for each hop

_FRAME_SAMPLES, _HOP_SAMPLES = 512, 128
_DELAY_HOPS = 3  # what arrives sooner helps a listener
_TAPS = 40  # a third of a second
_ROUNDS = 2
_HOPS_PER_TAP = 5  # with fewer, the prediction would learn the speech itself
_ROWS_AT_ONCE = 4  # a row's past takes up to 1 MB
_QUIETEST_SHARE = 1e-2  # of a mean power: silence must not outweigh everything
_RIDGE = 1e-4
# A phone held close hears little echo, and a few rows are enough to show that.
_TRIAL_ROWS = slice(8, 128, 8)
_MIN_ECHO_DB = 0.7

_WINDOW = np.hanning(_FRAME_SAMPLES + 1)[:-1].astype(np.float32)
_OVERLAP = _FRAME_SAMPLES // _HOP_SAMPLES


def remove_echo(samples: Samples) -> Samples:
    """Return a segment without its echo, at the same length, or untouched if it has little."""
    if len(samples) < _TAPS * _HOPS_PER_TAP * _HOP_SAMPLES or not samples.any():
        return samples
    peak = float(np.abs(samples).max())
    heard = _spectrum(samples / peak)
    floor = _QUIETEST_SHARE * float(np.mean(np.abs(heard) ** 2))
    if _echo_db(heard[_TRIAL_ROWS], floor) < _MIN_ECHO_DB:
        return samples
    return _sound(_dried(heard, floor, _ROUNDS))[: len(samples)] * peak


def _echo_db(heard: Spectrum, floor: float) -> float:
    dry = _dried(heard, floor, rounds=1)
    return float(np.mean(10 * np.log10(_power(heard, floor) / _power(dry, floor))))


def _dried(heard: Spectrum, floor: float, rounds: int) -> Spectrum:
    parts = np.array_split(heard, len(heard) // _ROWS_AT_ONCE)
    return np.concatenate([_subtract_prediction(part, floor, rounds) for part in parts])


def _subtract_prediction(heard: Spectrum, floor: float, rounds: int) -> Spectrum:
    delayed = np.pad(heard, ((0, 0), (_TAPS + _DELAY_HOPS - 1, 0)))
    past = np.ascontiguousarray(sliding_window_view(delayed, _TAPS, axis=1)[:, : heard.shape[1]])
    dry = heard
    for _ in range(rounds):
        # The quiet moments hold little but echo, so they count most.
        weights = 1 / _power(dry, floor)
        weights[:, -_OVERLAP - 1 :] = 0  # the padding after the end is quiet, and no echo
        weighted = (past.conj() * weights[..., np.newaxis]).mT
        covariance = weighted @ past
        ridge = _RIDGE * (np.trace(covariance, axis1=1, axis2=2).real / _TAPS + 1)
        covariance += ridge[:, np.newaxis, np.newaxis] * np.eye(_TAPS, dtype=np.float32)
        taps = np.linalg.solve(covariance, weighted @ heard[..., np.newaxis])
        dry = heard - (past @ taps)[..., 0]
    return dry


def _power(spectrum: Spectrum, floor: float) -> NDArray[np.float32]:
    padded = np.pad(np.abs(spectrum) ** 2, ((0, 0), (1, 1)), mode="edge")
    smoothed = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3
    return np.asarray(smoothed.clip(min=floor), np.float32)


def _spectrum(samples: Samples) -> Spectrum:
    padded = np.pad(samples, (_FRAME_SAMPLES, _FRAME_SAMPLES))
    frames = sliding_window_view(padded, _FRAME_SAMPLES)[::_HOP_SAMPLES] * _WINDOW
    # With this norm numpy takes a third of the memory, and nothing here depends on the scale.
    return np.asarray(np.fft.rfft(frames, norm="ortho").T, np.complex64)


def _sound(spectrum: Spectrum) -> Samples:
    frames = (np.fft.irfft(spectrum.T, norm="ortho") * _WINDOW).reshape(-1, _OVERLAP, _HOP_SAMPLES)
    hops = np.zeros((len(frames) + _OVERLAP, _HOP_SAMPLES), np.float32)
    for part in range(_OVERLAP):
        hops[part : part + len(frames)] += frames[:, part]
    return hops.ravel()[_FRAME_SAMPLES:] * np.float32(_HOP_SAMPLES / np.sum(_WINDOW**2))
