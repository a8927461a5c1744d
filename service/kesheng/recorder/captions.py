"""Show words while they are spoken, and clear them before the next student can read them."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from queue import Full, Queue

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.recognizer import RecognitionStream, StreamingRecognizer

_LINGER_SAMPLES = 2 * SAMPLE_RATE_HZ
_MAX_WAITING_BLOCKS = 30


@dataclass
class _Caption:
    stream: RecognitionStream | None = None
    text: str = ""
    unchanged_samples: int = 0


class Captions:
    """Recognises on a thread of its own. What it is too slow for goes without a caption."""

    def __init__(self, recognizer: StreamingRecognizer) -> None:
        self._recognizer = recognizer
        self._shown = _Caption()
        self._blocks: Queue[tuple[_Caption, Samples] | None] = Queue(_MAX_WAITING_BLOCKS)
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    @property
    def text(self) -> str:
        return self._shown.text

    def push(self, samples: Samples) -> None:
        with suppress(Full):
            self._blocks.put_nowait((self._shown, samples))

    def clear(self) -> None:
        """Start a blank caption. Sound still waiting belongs to the old one, and is never shown."""
        self._shown = _Caption()

    def close(self) -> None:
        self.clear()
        if self._thread.is_alive():
            self._blocks.put(None)
            self._thread.join()

    def _follow(self) -> None:
        for caption, samples in iter(self._blocks.get, None):
            if caption is self._shown and len(samples):
                self._extend(caption, samples)

    def _extend(self, caption: _Caption, samples: Samples) -> None:
        caption.stream = caption.stream or self._recognizer.open_stream()
        heard = caption.stream.push(samples)
        if heard != caption.text:
            caption.text, caption.unchanged_samples = heard, 0
        elif heard:
            caption.unchanged_samples += len(samples)
            if caption.unchanged_samples >= _LINGER_SAMPLES:
                caption.stream, caption.text = None, ""
