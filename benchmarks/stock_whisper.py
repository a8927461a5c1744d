"""The other side of speech_speed.py: faster-whisper's defaults, told only the language.

python -m benchmarks.stock_whisper MODEL_FOLDER RECORDINGS OUTPUT
"""

import sys
from pathlib import Path

from faster_whisper import WhisperModel


def main() -> None:
    model_folder, recordings, output = map(Path, sys.argv[1:])
    model = WhisperModel(str(model_folder))
    output.mkdir()
    for path in sorted(recordings.iterdir()):
        segments, _ = model.transcribe(str(path), language="zh")
        text = "\n".join(segment.text for segment in segments)
        (output / f"{path.stem}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
