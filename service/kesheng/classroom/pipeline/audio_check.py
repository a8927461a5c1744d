"""Decodes an upload before it is accepted, so that its sender learns at once if it is unusable."""

import io
import multiprocessing
import queue
import signal
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from kesheng.audio.decode import SAMPLE_RATE_HZ, decode
from kesheng.classroom.limits import COMMENT_LIMITS, MAX_AUDIO_BYTES, MAX_AUDIO_SECONDS
from kesheng.classroom.pipeline.processes import start_child, stop_child
from kesheng.errors import BadInput, KeshengError, TooLarge, Unavailable

DECODER_COUNT = 4
DECODE_TIMEOUT_S = 60
# Exit codes of a process that was stopped from outside (SIGKILL, SIGTERM): not the file's fault.
STOPPED_EXIT_CODES = (-9, -signal.SIGTERM)


class CheckedAudio(NamedTuple):
    data: bytes
    duration_s: float


class AudioChecker:
    """Decodes in child processes, started when first needed. A crash costs only that upload."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[_Decoder | None] = queue.LifoQueue()
        for _ in range(DECODER_COUNT):
            self._idle.put(None)

    def check(self, audio: bytes) -> CheckedAudio:
        if len(audio) > MAX_AUDIO_BYTES:
            raise TooLarge(f"The recording is too large. {COMMENT_LIMITS}")
        decoder = self._idle.get()
        try:
            if decoder is None or not decoder.process.is_alive():
                decoder = _Decoder()
            return CheckedAudio(audio, decoder.measure(audio))
        finally:
            self._idle.put(decoder)

    def close(self) -> None:
        while not self._idle.empty():
            if decoder := self._idle.get():
                stop_child(decoder.process)


class _Decoder:
    def __init__(self) -> None:
        self._pipe, childs_end = multiprocessing.Pipe()
        with childs_end:
            self.process = start_child(partial(_answer_checks, childs_end))

    def measure(self, audio: bytes) -> float:
        try:
            self._pipe.send_bytes(audio)
            if not self._pipe.poll(DECODE_TIMEOUT_S):
                stop_child(self.process)
                raise BadInput("The recording takes too long to decode. It may be damaged.")
            answer: float | KeshengError = self._pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            if self.process.exitcode in STOPPED_EXIT_CODES:
                raise Unavailable("The decoder was interrupted. Send the audio again.") from None
            raise BadInput("The recording is damaged: it crashes the decoder.") from None
        if isinstance(answer, KeshengError):
            raise answer
        return answer


def _answer_checks(pipe: Connection) -> None:
    threadpool_limits(1, "blas")  # numpy's idle threads would spin for as long as decoding takes
    with suppress(EOFError, BrokenPipeError):  # the server has gone
        while True:
            pipe.send(_duration_s_or_refusal(pipe.recv_bytes()))


def _duration_s_or_refusal(audio: bytes) -> float | KeshengError:
    try:
        blocks = decode(io.BytesIO(audio), max_seconds=MAX_AUDIO_SECONDS)
        return sum(map(len, blocks)) / SAMPLE_RATE_HZ
    except KeshengError as error:
        return error
