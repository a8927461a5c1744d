"""Decode a track past damage, and account for what the damage cost."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import av
from av.container import InputContainer

from kesheng.errors import BadInput

logger = logging.getLogger(__name__)

# A little damage costs a syllable. More than this would change what was said.
_MAX_DAMAGED_SHARE = 0.2
_MAX_READ_FAILURES_IN_A_ROW = 100
_CLOCK_JITTER_S = 0.1
_SOURCE_RATES_HZ = range(4_000, 768_001)


@dataclass
class _Losses:
    good_bytes: int = 0
    damaged_bytes: int = 0
    # Some formats drop a damaged stretch without a word, and only their clock shows it. So does
    # a pause in recording, which is why a gap is reported and never refused.
    gap_s: float = 0
    clock_s: float | None = None

    def follow_clock(self, frame: av.AudioFrame) -> None:
        if frame.time is None:
            return
        if self.clock_s is not None and frame.time - self.clock_s > _CLOCK_JITTER_S:
            self.gap_s += frame.time - self.clock_s
        self.clock_s = frame.time + frame.samples / frame.sample_rate

    def report(self) -> None:
        if self.damaged_bytes:
            share = self.damaged_bytes / (self.damaged_bytes + self.good_bytes)
            if share > _MAX_DAMAGED_SHARE:
                raise BadInput(
                    "The recording is damaged: {share} of it cannot be decoded.",
                    share=format(share, ".0%"),
                )
            logger.warning("%.1f%% of the recording is damaged, and was skipped.", 100 * share)
        elif self.gap_s:
            logger.warning("The recording lacks %.1f s: it was paused or is damaged.", self.gap_s)


def read_frames(container: InputContainer, track: av.AudioStream) -> Iterator[av.AudioFrame]:
    """Yield an audio track's frames. A file that was cut short gives all that it holds."""
    if track.codec_context is None:
        raise BadInput("The audio track uses a codec that cannot be decoded.")
    losses = _Losses()
    suspect_bytes = read_to_byte = 0
    for packet in _read_packets(container, track):
        if packet.size:
            # Counted one packet late, because the last of a cut-off file is no damage.
            losses.damaged_bytes += suspect_bytes
            suspect_bytes = 0
            read_to_byte = (packet.pos or 0) + packet.size
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            suspect_bytes = packet.size
            continue
        losses.good_bytes += packet.size
        for frame in frames:
            if frame.sample_rate not in _SOURCE_RATES_HZ:
                raise BadInput(
                    "The recording's sample rate, {rate_hz} Hz, cannot hold speech.",
                    rate_hz=frame.sample_rate,
                )
            losses.follow_clock(frame)
            yield frame
    if losses.damaged_bytes and len(container.streams) == 1:
        # Damage can make FFmpeg take the middle of a file for its end.
        losses.damaged_bytes += max(0, (container.size or 0) - read_to_byte)
    losses.report()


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
