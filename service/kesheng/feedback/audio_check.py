"""Decodes an upload before it is accepted, so that its sender learns at once if it is unusable."""

import io
from functools import cache, partial
from queue import LifoQueue
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from kesheng.audio.decode import SAMPLE_RATE_HZ, decode
from kesheng.errors import BadInput, TooLarge, Unavailable
from kesheng.feedback.limits import COMMENT_LIMITS, MAX_AUDIO_BYTES, MAX_AUDIO_SECONDS
from kesheng.processes import Child, Crashed, Interrupted

DECODER_COUNT = 4
DECODE_TIMEOUT_S = 60


class CheckedAudio(NamedTuple):
    data: bytes
    duration_s: float


class AudioChecker:
    """It decodes in child processes, started when needed, so a crash costs only one upload."""

    def __init__(self) -> None:
        self._idle: LifoQueue[Child | None] = LifoQueue()
        for _ in range(DECODER_COUNT):
            self._idle.put(None)

    def check(self, audio: bytes) -> CheckedAudio:
        if len(audio) > MAX_AUDIO_BYTES:
            raise TooLarge("The recording is too large. {limits}", limits=COMMENT_LIMITS)
        decoder = self._idle.get()
        try:
            if decoder is None or not decoder.is_alive:
                decoder = Child()
            return CheckedAudio(audio, decoder.call(partial(_duration_s, audio), DECODE_TIMEOUT_S))
        except TimeoutError:
            raise BadInput("The recording takes too long to decode. It may be damaged.") from None
        except Interrupted:
            raise Unavailable("The decoder was interrupted. Send the audio again.") from None
        except Crashed:
            raise BadInput("The recording is damaged: it crashes the decoder.") from None
        finally:
            self._idle.put(decoder)

    def close(self) -> None:
        while not self._idle.empty():
            if decoder := self._idle.get():
                decoder.close()


def _duration_s(audio: bytes) -> float:
    _use_one_thread()
    blocks = decode(io.BytesIO(audio), max_seconds=MAX_AUDIO_SECONDS)
    return sum(map(len, blocks)) / SAMPLE_RATE_HZ


@cache
def _use_one_thread() -> None:
    threadpool_limits(1, "blas")  # numpy's idle threads would spin for as long as decoding takes
