"""Speak every row of manifest.tsv with Kokoro. README.md says what to install."""

import argparse
import csv
import json
import os
import re
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import av
import numpy as np
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from misaki.zh import ZHG2P
from numpy.typing import NDArray
from scipy.signal import resample_poly

Samples = NDArray[np.float32]

KOKORO_REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE_HZ = 24_000
STYLE_SIZE = 256
# Uneven, as a speaker's are. Kokoro's own lead-in and tail add to each.
PAUSES_SECONDS = (0.3, 0.8, 0.2, 1.5)
PEAK = 0.7


@dataclass(frozen=True)
class Encoding:
    codec: str
    rate_hz: int
    layout: str
    bits_per_second: int


LOSSLESS_RATES_HZ = {".wav": 16_000, ".flac": 22_050}
OPUS_COMPRESSION = 0.9  # about 32 kbit/s
PHONE_ENCODINGS = {
    ".mp3": Encoding("libmp3lame", 44_100, "stereo", 96_000),
    ".m4a": Encoding("aac", 44_100, "mono", 64_000),
    ".webm": Encoding("libopus", 48_000, "mono", 48_000),
}


class Synthesiser:
    """Mandarin text to mono samples at KOKORO_RATE_HZ, in any voice of the `voices` folder."""

    def __init__(self, voices: Path) -> None:
        tokenizer = Path(hf_hub_download(KOKORO_REPOSITORY, "tokenizer.json"))
        self._token_ids = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
        self._model = onnxruntime.InferenceSession(
            hf_hub_download(KOKORO_REPOSITORY, "onnx/model.onnx")
        )
        self._to_phonemes = ZHG2P()
        self._voices = voices

    def speak(self, text: str, voice: str) -> Samples:
        # The model takes about 500 phonemes at once, so it gets a sentence at a time.
        sentences = re.findall(r"[^。！？]+[。！？]*", text.strip())
        parts: list[Samples] = []
        for sentence, pause_seconds in zip(sentences, cycle(PAUSES_SECONDS)):
            parts.append(self._speak_sentence(sentence, voice))
            parts.append(np.zeros(round(pause_seconds * KOKORO_RATE_HZ), np.float32))
        samples = np.concatenate(parts[:-1])
        samples *= PEAK / np.abs(samples).max()
        return samples

    def _speak_sentence(self, sentence: str, voice: str) -> Samples:
        phonemes, _ = self._to_phonemes(sentence)
        tokens = [self._token_ids[sound] for sound in phonemes if sound in self._token_ids]
        # A voice holds one style vector for each length of input.
        styles = np.fromfile(self._voices / f"{voice}.bin", "<f4").reshape(-1, 1, STYLE_SIZE)
        inputs = {
            "input_ids": np.array([[0, *tokens, 0]], np.int64),
            "style": styles[len(tokens)],
            "speed": np.ones(1, np.float32),
        }
        return np.ravel(self._model.run(None, inputs)[0])


def write_audio(path: Path, samples: Samples) -> None:
    """Save a Synthesiser's samples in the format that the path's suffix names."""
    if rate_hz := LOSSLESS_RATES_HZ.get(path.suffix):
        soundfile.write(path, resample_poly(samples, rate_hz, KOKORO_RATE_HZ), rate_hz)
    elif path.suffix == ".ogg":
        soundfile.write(path, samples, KOKORO_RATE_HZ, "OPUS", compression_level=OPUS_COMPRESSION)
    else:
        _write_phone_format(path, samples, PHONE_ENCODINGS[path.suffix])


def _write_phone_format(path: Path, samples: Samples, encoding: Encoding) -> None:
    frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="flt", layout="mono")
    frame.sample_rate = KOKORO_RATE_HZ
    frame.pts = 0
    with av.open(str(path), "w") as container:
        stream = container.add_stream(encoding.codec, rate=encoding.rate_hz, layout=encoding.layout)
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = encoding.bits_per_second
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path, help="the folder that holds zf_xiaobei.bin")
    synthesiser = Synthesiser(parser.parse_args().voices)
    folder = Path(__file__).parent
    with (folder / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            samples = synthesiser.speak(row["text"], row["voice"])
            write_audio(folder / row["path"], samples)
            print(f"{row['path']}: {len(samples) / KOKORO_RATE_HZ:.1f} s")


if __name__ == "__main__":
    main()
