"""Open a recording by its content alone, and keep FFmpeg from reaching anything else."""

import io
import os
import re
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from kesheng.errors import BadInput

# Only formats that hold their own sound. A playlist (HLS, DASH, concat) would have FFmpeg open
# files and URLs on behalf of whoever uploaded it.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,rm,"
    "w64,wav,wv"
)
_SILK_MAGIC = re.compile(rb"\x02?#!SILK")  # WeChat puts one byte before it
_HEADER_BYTES = 12


class _Nameless:
    """Hides a file's name, from which FFmpeg would otherwise guess the format."""

    def __init__(self, file: BinaryIO, size_bytes: int) -> None:
        self.read = file.read
        self.tell = file.tell
        self._file = file
        self._size_bytes = size_bytes

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self.tell(), os.SEEK_END: self._size_bytes}[whence]
        # A damaged index points anywhere, and FFmpeg expects a refusal as a negative number.
        if not 0 <= origin + offset <= self._size_bytes:
            return -1
        return self._file.seek(origin + offset)


def open_container(file: BinaryIO) -> InputContainer:
    """Open a seekable file from its start, or raise BadInput if it holds no audio track."""
    try:
        size_bytes = file.seek(0, os.SEEK_END)
    except io.UnsupportedOperation:
        raise BadInput("A recording must be a file, not a pipe.") from None
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    file.seek(0)
    if not header:
        raise BadInput("The file is empty.")
    if _SILK_MAGIC.match(header):
        raise BadInput(
            "This is a WeChat or QQ voice message in the SILK format, which cannot be decoded. "
            "Record with the phone's own recorder, or convert it to MP3 or WAV."
        )

    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
    if _is_unfinished_wav(header, size_bytes):
        options["ignore_length"] = "1"
    try:
        container = av.open(
            _Nameless(file, size_bytes), "r", container_options=options, metadata_errors="ignore"
        )
    except av.FFmpegError:
        if header[4:8] == b"ftyp":
            raise BadInput(
                "The MP4 or M4A file is damaged or incomplete: its index is missing, "
                "as when recording or copying is cut short."
            ) from None
        raise BadInput("The file is not audio or video in a known format, or is damaged.") from None
    if not container.streams.audio:
        container.close()
        raise BadInput("The file has no audio track.")
    return container


def audio_track(container: InputContainer, number: int | None = None) -> av.AudioStream:
    """Return the audio track of this number, from 1, or else the one that a player would play."""
    tracks = container.streams.audio
    if number is None:
        return max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
    if not 1 <= number <= len(tracks):
        raise BadInput(
            "There is no audio track {number}: the file has {count}.",
            number=number,
            count=len(tracks),
        )
    return tracks[number - 1]


def _is_unfinished_wav(header: bytes, size_bytes: int) -> bool:
    """Tell whether a WAV holds more than its header admits, as when its recorder was killed."""
    declared_bytes = 8 + int.from_bytes(header[4:8], "little")
    return header.startswith(b"RIFF") and header.endswith(b"WAVE") and declared_bytes < size_bytes
