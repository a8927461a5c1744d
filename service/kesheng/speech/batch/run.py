"""Transcribe recordings in turn, taking each up where an earlier run left it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av

from kesheng.audio.container import open_container
from kesheng.audio.decode import SAMPLE_RATE_HZ, Samples, decode
from kesheng.audio.segmenter import find_speech
from kesheng.errors import BadInput, Conflict, TooLarge
from kesheng.speech.batch.ledger import Ledger
from kesheng.speech.batch.recordings import Recording
from kesheng.speech.batch.saving import Saved, save
from kesheng.speech.engines import load_recognizer
from kesheng.speech.export import Renderer
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.timing import recognize_timed

MAX_HOURS = 6


@dataclass(frozen=True, slots=True)
class Done:
    path: Path
    recognized: bool  # in this run
    has_speech: bool
    files: tuple[Saved, ...]


@dataclass(frozen=True, slots=True)
class Failed:
    path: Path
    cause: str


@dataclass(frozen=True, slots=True)
class Headway:
    path: Path
    resumed_at_s: float
    done_s: float  # of the sound that this run has to hear, in all its recordings
    total_s: float


@dataclass(frozen=True, slots=True)
class _Job:
    recording: Recording
    digest: str
    key: str
    left_s: float


class _UnusableModel(Exception):
    """No fault of the recording at hand, so it must stop the batch."""


class Batch:
    def __init__(
        self,
        ledger: Ledger,
        output: Path,
        model_folder: Path,
        renderers: Mapping[str, Renderer],
        on_headway: Callable[[Headway], None],
    ) -> None:
        """`renderers` gives the text of the file with each extension."""
        self._ledger = ledger
        self._output = output
        self._model_folder = model_folder
        self._model_stamp = _stamp(model_folder)
        self._renderers = renderers
        self._on_headway = on_headway
        self._done_s = self._total_s = 0.0

    def run(self, recordings: Sequence[Recording]) -> Iterator[Done | Failed]:
        """An outcome for each. Files that cannot even be opened are reported first."""
        jobs = []
        for recording in recordings:
            try:
                jobs.append(self._plan(recording))
            except (BadInput, TooLarge, OSError) as error:
                yield _failure(recording, error)
        self._done_s, self._total_s = 0, sum(job.left_s for job in jobs)
        for job in jobs:
            try:
                yield self._complete(job)
            except (BadInput, TooLarge, Conflict, OSError) as error:
                yield _failure(job.recording, error)
            except _UnusableModel as error:
                raise BadInput(str(error)) from None
            self._done_s += job.left_s

    @cached_property
    def _recognizer(self) -> Recognizer:
        try:
            return load_recognizer(self._model_folder)
        except (BadInput, OSError) as error:
            raise _UnusableModel(error) from None

    def _plan(self, recording: Recording) -> _Job:
        if recording.path.is_fifo() or recording.path.is_char_device():
            raise BadInput("A recording must be a file, not a pipe.")
        digest = self._ledger.digest_of(recording.path)
        key = f"{digest} {self._model_stamp}"
        if self._ledger.is_finished(key):
            return _Job(recording, digest, key, 0)
        left_s = _expected_length_s(recording.path) - self._ledger.heard_until_s(key)
        return _Job(recording, digest, key, max(0, left_s))

    def _complete(self, job: _Job) -> Done:
        path = job.recording.path
        if unheard := not self._ledger.is_finished(job.key):
            self._hear(job)
        transcript = self._ledger.transcript(job.key)
        name = self._ledger.claim(job.recording.name, path, job.digest)
        files = tuple(
            save(self._ledger, self._output, name, extension, render(transcript))
            for extension, render in self._renderers.items()
        )
        return Done(path, unheard, bool(transcript.segments), files)

    def _hear(self, job: _Job) -> None:
        path, resumed_at_s = job.recording.path, self._ledger.heard_until_s(job.key)
        sample_count = 0

        def blocks() -> Iterator[Samples]:
            nonlocal sample_count
            for block in _decode_within_limit(path):
                sample_count += len(block)
                heard_s = min(max(0, sample_count / SAMPLE_RATE_HZ - resumed_at_s), job.left_s)
                self._on_headway(Headway(path, resumed_at_s, self._done_s + heard_s, self._total_s))
                yield block

        # The detector has a memory, so only a search from the start finds the same segments.
        for speech in find_speech(blocks()):
            if speech.end_s > resumed_at_s:
                self._ledger.add_segment(job.key, recognize_timed(speech, self._recognizer))
        if self._ledger.digest_of(path) != job.digest:
            self._ledger.forget_segments(job.key)
            raise Conflict("The file changed during the run. Try again once it is complete.")
        self._ledger.finish(job.key, sample_count / SAMPLE_RATE_HZ)


def _failure(recording: Recording, error: Exception) -> Failed:
    if not isinstance(error, OSError) or not error.strerror:
        return Failed(recording.path, str(error))
    elsewhere = error.filename and Path(error.filename) != recording.path
    return Failed(recording.path, error.strerror + (f": {error.filename}." if elsewhere else "."))


def _decode_within_limit(path: Path) -> Iterator[Samples]:
    try:
        yield from decode(path, max_seconds=MAX_HOURS * 3600)
    except TooLarge:
        raise TooLarge(f"The recording is longer than the limit of {MAX_HOURS} hours.") from None


def _expected_length_s(path: Path) -> float:
    """The header's word, which may be wrong: so a refusal, or no word, takes a count."""
    with path.open("rb") as file, open_container(file) as container:
        declared_s = (container.duration or 0) / av.time_base
    if 0 < declared_s <= MAX_HOURS * 3600:
        return declared_s
    return sum(map(len, _decode_within_limit(path))) / SAMPLE_RATE_HZ


def _stamp(model_folder: Path) -> str:
    """Changes when the model's files do, without reading them."""
    files = sorted(
        (path.relative_to(model_folder).as_posix(), path.stat().st_size, path.stat().st_mtime_ns)
        for path in model_folder.rglob("[!.]*")
        if path.is_file()
    )
    return hashlib.sha256(ascii(files).encode("ascii")).hexdigest()[:16]
