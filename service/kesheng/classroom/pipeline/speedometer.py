"""How fast one lane of this process recognises speech."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples

MEMORY = 0.9  # the weight that earlier segments keep at each new one


class Speedometer:
    def __init__(self) -> None:
        self._audio_s = self._work_s = 1.0  # real time, until there is something to go by
        self._lock = threading.Lock()

    @property
    def audio_s_per_s(self) -> float:
        with self._lock:
            return self._audio_s / self._work_s

    @contextmanager
    def timing(self, samples: Samples) -> Iterator[None]:
        started_s = time.monotonic()
        yield
        with self._lock:
            self._work_s = MEMORY * self._work_s + time.monotonic() - started_s
            self._audio_s = MEMORY * self._audio_s + len(samples) / SAMPLE_RATE_HZ
