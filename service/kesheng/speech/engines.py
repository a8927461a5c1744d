"""Tell a model's engine from its files, and load it. Nothing here touches the network."""

from enum import Enum
from pathlib import Path

from kesheng.errors import BadInput
from kesheng.speech.recognizer import Recognizer


class Layout(Enum):
    """The kinds of model folder, each with the files that give it away."""

    WHISPER = ("model.bin", "config.json")
    VOSK = ("am/final.mdl", "conf/mfcc.conf")
    UNCONVERTED_WHISPER = ("model.safetensors", "config.json")


def layout_of(folder: Path) -> Layout | None:
    for layout in Layout:
        if all((folder / name).is_file() for name in layout.value):
            return layout
    return None


def load_recognizer(folder: Path, *, threads: int | None = None) -> Recognizer:
    """Vosk always runs on one thread. Engines are imported here because each is slow to load."""
    match layout_of(folder):
        case Layout.WHISPER:
            from kesheng.speech.whisper import WhisperRecognizer

            return WhisperRecognizer(folder, threads=threads)
        case Layout.VOSK:
            from kesheng.speech.vosk import VoskRecognizer

            return VoskRecognizer(folder)
        case Layout.UNCONVERTED_WHISPER:
            raise BadInput(f"{folder} must be converted first, with `kesheng models import`.")
        case None:
            raise BadInput(f"{folder} holds no Whisper or Vosk model.")
