"""Sound for the speech benchmarks, made from the clips and the noises."""

from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from kesheng.audio.decode import Samples, decode
from kesheng.audio.pcm import from_pcm16, to_pcm16
from kesheng.speech.evaluation import Reference, read_manifest

ROOM = "seminar_room_impulse"


def manifest_rows(manifest: Path, rows: str) -> list[Reference]:
    """`rows` counts from 1, as in 1-60."""
    first, last = map(int, rows.split("-"))
    return read_manifest(manifest)[first - 1 : last]


def load(path: Path) -> Samples:
    return np.concatenate(list(decode(path)))


def load_noises(folder: Path) -> dict[str, Samples]:
    """By name, and with them the room's impulse response."""
    return {path.stem: load(path) for path in sorted(folder.iterdir())}


def at_level(samples: Samples, rms_dbfs: float) -> Samples:
    """As a 16-bit recording at that level would hold it."""
    return from_pcm16(to_pcm16(samples * (10 ** (rms_dbfs / 20) / samples.std())))


def in_a_noisy_room(samples: Samples, noises: dict[str, Samples]) -> Samples:
    """With the room's echo, and the cafe's noise 10 dB below."""
    echoing = at_level(fftconvolve(samples, noises[ROOM]), -25)
    return echoing + at_level(np.resize(noises["cafe"], len(echoing)), -35)
