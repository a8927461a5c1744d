"""Choose which of a recording's audio tracks to transcribe."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from kesheng.audio.container import audio_track, open_container
from kesheng.audio.decode import decode
from kesheng.audio.segmenter import find_speech
from kesheng.errors import BadInput, TooLarge

# A screen recorder's main track may hold a chime or a few words, and another the microphone.
_ENOUGH_SPEECH_S = 6
_TIMES_MORE_TO_WIN = 10


def track_with_speech(source: Path | BinaryIO, *, max_seconds: float | None = None) -> int:
    """Return the default audio track's number, from 1, unless the speech is on another."""
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        with open_container(file) as container:
            indices = [track.index for track in container.streams.audio]
            default = indices.index(audio_track(container).index) + 1
        others = [number for number in range(1, len(indices) + 1) if number != default]
        if not others:
            return default
        own_s = _speech_s(file, default, _ENOUGH_SPEECH_S, max_seconds)
        if own_s >= _ENOUGH_SPEECH_S:
            return default
        enough_s = _ENOUGH_SPEECH_S * _TIMES_MORE_TO_WIN
        found_s = {number: _speech_s(file, number, enough_s, max_seconds) for number in others}
    best = max(others, key=found_s.__getitem__)
    return best if found_s[best] > own_s * _TIMES_MORE_TO_WIN else default


def _speech_s(file: BinaryIO, track: int, enough_s: float, max_seconds: float | None) -> float:
    total_s = 0.0
    with suppress(BadInput, TooLarge):  # if the track is chosen, decoding it will say so
        for speech in find_speech(decode(file, track=track, max_seconds=max_seconds)):
            total_s += speech.end_s - speech.start_s
            if total_s >= enough_s:
                return enough_s
    return total_s
