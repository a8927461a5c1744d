"""Comments on disk until a server has them. Several recorders may share the folder."""

import io
import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from pydantic import ValidationError

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.recorder.client import Destination

MAX_BYTES = 200 * 2**20  # over 12 hours of speech
KEEP_DAYS = 7

_OPUS_BITS_PER_S = 32_000
_MAX_WRITING_S = 60


@dataclass(frozen=True, slots=True)
class SpooledComment:
    """A file of one line of JSON, which is its destination, and then Ogg Opus."""

    path: Path
    destination: Destination

    @property
    def key(self) -> str:
        """Random, so it tells no order. A retry sends the same one, and so counts once."""
        return self.path.stem

    def audio(self) -> bytes:
        return self.path.read_bytes().partition(b"\n")[2]

    def erase(self) -> None:
        self.path.unlink(missing_ok=True)


class Spool:
    def __init__(self, home: Path) -> None:
        self.folder = home / "spool"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def add(self, destination: Destination, samples: Samples) -> None:
        """A comment appears whole or not at all, even if the power fails."""
        content = destination.model_dump_json().encode() + b"\n" + _to_opus(samples)
        draft = self.folder / f"{secrets.token_hex(16)}.part"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(draft.with_suffix(".comment"))

    def waiting(self) -> list[SpooledComment]:
        """In the order of their keys, so that the server cannot tell who spoke first."""
        paths = sorted(self.folder.glob("*.comment"))
        return [SpooledComment(path, to) for path in paths if (to := _destination_of(path))]

    def is_full(self) -> bool:
        return sum(status.st_size for _, status in self._files()) >= MAX_BYTES

    def erase_stale(self) -> int:
        """Erase what is half written, damaged or too old, and say how many that was."""
        stale = []
        for path, status in self._files():
            is_whole = path.suffix == ".comment" and _destination_of(path)
            keep_s = KEEP_DAYS * 24 * 3600 if is_whole else _MAX_WRITING_S
            if time.time() - status.st_mtime > keep_s:
                stale.append(path)
                path.unlink(missing_ok=True)
        return len(stale)

    def _files(self) -> list[tuple[Path, os.stat_result]]:
        files = []
        for path in [*self.folder.glob("*.comment"), *self.folder.glob("*.part")]:
            with suppress(FileNotFoundError):  # it has just been sent
                files.append((path, path.stat()))
        return files


def _destination_of(path: Path) -> Destination | None:
    with suppress(FileNotFoundError, ValidationError), path.open("rb") as file:
        return Destination.model_validate_json(file.readline())
    return None


def _to_opus(samples: Samples) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="ogg") as output:
        track = output.add_stream("libopus", rate=SAMPLE_RATE_HZ, layout="mono")
        track.bit_rate = _OPUS_BITS_PER_S
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="flt", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE_HZ, 0
        output.mux(track.encode(frame))
        output.mux(track.encode(None))
    return file.getvalue()
