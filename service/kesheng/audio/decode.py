"""Decode any recording to 16 kHz mono blocks, in constant memory."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av

from kesheng.audio.container import audio_track, open_container
from kesheng.audio.frames import read_frames
from kesheng.audio.mono import Channels, to_mono
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.audio.timeline import Timeline
from kesheng.errors import BadInput, TooLarge

__all__ = ["SAMPLE_RATE_HZ", "Samples", "decode"]


def decode(
    source: Path | BinaryIO,
    *,
    max_seconds: float | None = None,
    track: int | None = None,
    timeline: Timeline | None = None,
) -> Iterator[Samples]:
    """Yield the sound of a file in blocks of about a second.

    `track` counts the audio tracks from 1. Without it, the default one is read. A `timeline` is
    filled in with where a player plays the sound, whose gaps then become short silences.

    Raises BadInput if it has none to give, and TooLarge as soon as it runs past `max_seconds`:
    a header's word on the length is often missing or wrong. Messages leave out the file's name.
    """
    sample_count = 0
    with (
        source.open("rb") if isinstance(source, Path) else nullcontext(source) as file,
        open_container(file) as container,
    ):
        frames = read_frames(container, audio_track(container, track))
        if timeline:
            frames = timeline.follow(frames, (container.start_time or 0) / av.time_base)
        for block in _resample(frames):
            sample_count += len(block)
            if max_seconds is not None and sample_count > max_seconds * SAMPLE_RATE_HZ:
                raise TooLarge(
                    "The recording is longer than the limit of {seconds} s.",
                    seconds=format(max_seconds, "g"),
                )
            yield to_mono(block)
    if not sample_count:
        raise BadInput("The recording is empty: the file has a header but no sound.")


def _resample(frames: Iterable[av.AudioFrame]) -> Iterator[Channels]:
    # Joined recordings change rate or channels midway, and a resampler knows only one kind.
    for _, run in groupby(
        frames, key=lambda frame: (frame.sample_rate, frame.layout.name, frame.format.name)
    ):
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE_HZ, frame_size=SAMPLE_RATE_HZ)
        try:
            for frame in chain(run, [None]):
                if frame is not None:
                    frame.pts = None  # browsers write times that jump and run backwards
                for block in resampler.resample(frame):
                    yield block.to_ndarray().astype("float32").reshape(block.samples, -1)
        except av.FFmpegError:
            raise BadInput("The recording's channels or sample format cannot be read.") from None
