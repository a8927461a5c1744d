"""How much noise passes for speech, and how much real speech is found, at each level.

python benchmarks/voice_detection.py MANIFEST NOISE_FOLDER [--rows 1-60]

The noise folder holds a recording of each noise, among them cafe.flac, and a room's impulse
response in seminar_room_impulse.flac.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from kesheng.audio.decode import SAMPLE_RATE_HZ, Samples, decode
from kesheng.audio.pcm import from_pcm16, to_pcm16
from kesheng.audio.segmenter import find_speech
from kesheng.speech.evaluation import read_manifest

NOISE_LEVELS_DBFS = (-60, -45, -30, -15)


def load(path: Path) -> Samples:
    return np.concatenate(list(decode(path)))


def at_level(samples: Samples, rms_dbfs: float) -> Samples:
    """As a 16-bit recording at that level would hold it."""
    return from_pcm16(to_pcm16(samples * (10 ** (rms_dbfs / 20) / samples.std())))


def speech_s(samples: Samples) -> float:
    return sum(len(segment.samples) for segment in find_speech([samples])) / SAMPLE_RATE_HZ


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("noise_folder", type=Path)
    parser.add_argument("--rows", default="1-60")
    arguments = parser.parse_args()
    first_row, last_row = map(int, arguments.rows.split("-"))
    noises = {path.stem: load(path) for path in sorted(arguments.noise_folder.iterdir())}
    room = noises.pop("seminar_room_impulse")

    print(f"Seconds taken for speech at {NOISE_LEVELS_DBFS} dBFS")
    for name, noise in noises.items():
        found = (f"{speech_s(at_level(noise, level)):5.1f}" for level in NOISE_LEVELS_DBFS)
        print(f"  {name:16} {len(noise) / SAMPLE_RATE_HZ:3.0f} s:", *found)

    def in_a_noisy_room(samples: Samples) -> Samples:
        echoing = at_level(fftconvolve(samples, room), -25)
        return echoing + at_level(np.resize(noises["cafe"], len(echoing)), -35)

    conditions: dict[str, Callable[[Samples], Samples]] = {
        "as recorded": lambda samples: samples,
        "-40 dBFS": lambda samples: at_level(samples, -40),
        "-60 dBFS": lambda samples: at_level(samples, -60),
        "echo, cafe 10 dB": in_a_noisy_room,
    }
    clips = [load(row.path) for row in read_manifest(arguments.manifest)[first_row - 1 : last_row]]
    print(f"Utterances found, of {len(clips)}, and seconds kept")
    for name, alter in conditions.items():
        kept_s = [speech_s(alter(clip)) for clip in clips]
        print(f"  {name:16} {np.count_nonzero(kept_s):4} {sum(kept_s):6.0f} s")


if __name__ == "__main__":
    main()
