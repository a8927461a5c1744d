"""Whisper turbo's speed on one core, beside the probe from which a first run forecasts it.

python -m benchmarks.turbo_speed MODEL_FOLDER [--clips 4]

It hears the bundled comments, cut at their pauses as the service cuts them. Loading does not count.
"""

import argparse
import time
from pathlib import Path

import kesheng.samples as samples

from benchmarks import sounds
from kesheng.audio.decode import SAMPLE_RATE_HZ
from kesheng.audio.segmenter import find_speech
from kesheng.pretrained.workspace import Observer
from kesheng.settings import Settings
from kesheng.speech.forecast import core_speed, this_machine
from kesheng.transcription.vocabulary import InformedRecognizer, load_engine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_folder", type=Path)
    parser.add_argument("--clips", type=int, help="how many to hear, by default all")
    arguments = parser.parse_args()
    recognizer = InformedRecognizer(
        load_engine(Settings(), arguments.model_folder, Observer(), 1), Settings()
    )
    comments = [sounds.load(clip.path) for clip in samples.clips()[: arguments.clips]]
    segments = [segment for comment in comments for segment in find_speech([comment])]
    started_s = time.process_time()
    for segment in segments:
        recognizer.transcribe(segment.samples)
    cpu_s = time.process_time() - started_s
    speech_s = sum(map(len, comments)) / SAMPLE_RATE_HZ
    core_gops = this_machine().core_gops
    print(f"The probe: {core_gops:.0f} billion int8 operations a second")
    print(f"{len(comments)} comments, {speech_s:.0f} s of sound, in {cpu_s:.1f} s of CPU")
    print(f"Speed: {speech_s / cpu_s:.2f} measured, {core_speed(core_gops):.2f} forecast")


if __name__ == "__main__":
    main()
