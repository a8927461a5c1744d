"""Any recording to 16 kHz mono blocks, in constant memory."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from kesheng.audio.container import open_container
from kesheng.audio.mono import Channels, to_mono
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.errors import BadInput, TooLarge

__all__ = ["SAMPLE_RATE_HZ", "Samples", "decode"]

logger = logging.getLogger(__name__)

_SOURCE_RATES_HZ = range(4_000, 768_001)
_MAX_DAMAGED_SHARE = 0.2
_MAX_READ_FAILURES_IN_A_ROW = 100


def decode(source: Path | BinaryIO, *, max_seconds: float | None = None) -> Iterator[Samples]:
    """Yield the sound of a file in blocks of about a second.

    Raises BadInput if it has none to give, and TooLarge as soon as it runs past `max_seconds`:
    a header's word on the length is often missing or wrong. Messages leave out the file's name.
    """
    sample_count = 0
    with (
        source.open("rb") if isinstance(source, Path) else nullcontext(source) as file,
        open_container(file) as container,
    ):
        for block in _resample(_read_frames(container)):
            sample_count += len(block)
            if max_seconds is not None and sample_count > max_seconds * SAMPLE_RATE_HZ:
                raise TooLarge(f"The recording is longer than the limit of {max_seconds:g} s.")
            yield to_mono(block)
    if not sample_count:
        raise BadInput("The recording is empty: the file has a header but no sound.")


def _read_frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Decode past damaged packets. A few cost a syllable; many would change what was said."""
    track = container.streams.audio[0]
    if track.codec_context is None:
        raise BadInput("The audio track uses a codec that cannot be decoded.")
    good_count = damaged_count = 0
    damaged = False
    for packet in _read_packets(container, track):
        # Counted one packet late, because the last of a cut-off file is no loss to speak of.
        damaged_count += damaged and packet.size > 0
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            damaged = True
        else:
            damaged = False
            good_count += 1
            yield from frames
    if damaged_count:
        share = damaged_count / (damaged_count + good_count)
        if share > _MAX_DAMAGED_SHARE:
            raise BadInput(f"The recording is damaged: {share:.0%} of it cannot be decoded.")
        logger.warning("%.1f%% of a recording is damaged, and was skipped.", 100 * share)


def _read_packets(
    container: InputContainer, track: av.AudioStream
) -> Iterator["av.Packet[av.AudioStream]"]:
    failures_in_a_row = 0
    while failures_in_a_row < _MAX_READ_FAILURES_IN_A_ROW:
        try:
            for packet in container.demux(track):
                failures_in_a_row = 0
                yield packet
        except av.FFmpegError:
            failures_in_a_row += 1
        else:
            return
    raise BadInput("The recording is damaged: it cannot be read to its end.")


def _resample(frames: Iterable[av.AudioFrame]) -> Iterator[Channels]:
    # Joined recordings change rate or channels midway, and a resampler knows only one kind.
    for (rate_hz, _, _), run in groupby(
        frames, key=lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)
    ):
        if rate_hz not in _SOURCE_RATES_HZ:
            raise BadInput(f"The recording's sample rate, {rate_hz} Hz, cannot hold speech.")
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE_HZ, frame_size=SAMPLE_RATE_HZ)
        try:
            for frame in chain(run, [None]):
                if frame is not None:
                    frame.pts = None  # browsers write times that jump and run backwards
                for block in resampler.resample(frame):
                    yield block.to_ndarray().astype("float32").reshape(block.samples, -1)
        except av.FFmpegError:
            raise BadInput("The recording's channels or sample format cannot be read.") from None
