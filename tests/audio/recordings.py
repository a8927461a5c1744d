"""Sound and files made on the spot."""

import io
from functools import cache

import av
import numpy as np
import soundfile
from kesheng.samples import clips

from kesheng.audio.decode import SAMPLE_RATE_HZ, decode


def tone(seconds, rate_hz=SAMPLE_RATE_HZ):
    """440 Hz, with an RMS of 0.21."""
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    return (0.3 * np.sin(2 * np.pi * 440 * times)).astype(np.float32)


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE_HZ), dtype=np.float32)


def at_level(samples, rms_dbfs):
    return (samples * 10 ** (rms_dbfs / 20) / samples.std()).astype(np.float32)


def load(source, **options):
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    return np.concatenate(list(decode(source, **options)))


def clip_named(stem):
    return next(clip for clip in clips() if clip.path.stem == stem)


@cache
def speech(stem="praise_clear"):
    """A synthetic comment, with no silence around it."""
    samples = load(clip_named(stem).path)
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def encode(channels, container="wav", codec="PCM_16", rate_hz=SAMPLE_RATE_HZ, **options):
    """Return a file's bytes, from one array of samples or a list with one for each channel.

    WAV, FLAC and Ogg take soundfile's names of codecs, and the other containers FFmpeg's.
    """
    channels = np.atleast_2d(np.asarray(channels, dtype=np.float32))
    file = io.BytesIO()
    if container in ("wav", "flac", "ogg"):
        soundfile.write(file, channels.T, rate_hz, codec, format=container)
        return file.getvalue()
    layout = {1: "mono", 2: "stereo"}[len(channels)]
    with av.open(file, "w", format=container, options=options) as output:
        track = output.add_stream(codec, rate=rate_hz, layout=layout)
        track.bit_rate = 64_000
        for start in range(0, channels.shape[1], 1024):
            packed = np.ascontiguousarray(channels[:, start : start + 1024].T).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, format="flt", layout=layout)
            frame.sample_rate, frame.pts = rate_hz, start
            output.mux(track.encode(frame))
        output.mux(track.encode(None))
    return file.getvalue()


def film(*tracks, default=None):
    """Return a Matroska video. Each track maps times on the player's clock to the sound there."""
    file = io.BytesIO()
    with av.open(file, "w", format="matroska") as output:
        picture = output.add_stream("mpeg4", rate=1, width=16, height=16)
        streams = [output.add_stream("pcm_f32le", SAMPLE_RATE_HZ, layout="mono") for _ in tracks]
        if default:
            streams[default - 1].disposition = av.stream.Disposition.default.value
        output.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")) + picture.encode(None))
        for stream, sounds in zip(streams, tracks, strict=True):
            for at_s, sound in sounds.items():
                for start in range(0, len(sound), 1024):
                    packed = sound[None, start : start + 1024]
                    frame = av.AudioFrame.from_ndarray(packed, format="flt", layout="mono")
                    frame.sample_rate = SAMPLE_RATE_HZ
                    frame.pts = round(at_s * SAMPLE_RATE_HZ) + start
                    output.mux(stream.encode(frame))
    return file.getvalue()
