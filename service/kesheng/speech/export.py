"""Transcripts as files."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, count
from pathlib import Path

from kesheng.speech.transcript import Transcript


def _as_json(transcript: Transcript) -> str:
    segments = [
        {"start": round(segment.start_s, 3), "end": round(segment.end_s, 3), "text": segment.text}
        for segment in transcript.segments
    ]
    return json.dumps({"segments": segments}, ensure_ascii=False, indent=2) + "\n"


def _as_text(transcript: Transcript) -> str:
    return "".join(f"{segment.text}\n" for segment in transcript.segments)


FORMATS: dict[str, Callable[[Transcript], str]] = {"json": _as_json, "txt": _as_text}


def output_names(recordings: Sequence[Path]) -> list[str]:
    """A different name for each: its stem, or where stems clash, with its extension and folder.

    Case is ignored, as Windows and macOS ignore it. No transcript takes a recording's file name.
    """
    stem_counts = Counter(path.stem.casefold() for path in recordings)
    name_counts = Counter(path.name.casefold() for path in recordings)
    taken = {path.stem.casefold() for path in recordings if path.suffix[1:].lower() in FORMATS}
    names = []
    for path in recordings:
        if name_counts[path.name.casefold()] > 1:
            wanted = f"{path.resolve().parent.name}-{path.name}"
        elif stem_counts[path.stem.casefold()] > 1 or path.stem.casefold() in taken:
            wanted = path.name
        else:
            wanted = path.stem
        candidates = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
        names.append(next(name for name in candidates if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def write_transcript(transcript: Transcript, folder: Path, name: str, file_format: str) -> Path:
    """Write `folder/name.format`, whole or not at all. A different file there is kept as .bak."""
    path = folder / f"{name}.{file_format}"
    content = FORMATS[file_format](transcript).encode("utf-8")
    if path.exists() and path.read_bytes() == content:
        return path
    partial = folder / f".kesheng-{os.getpid()}.partial"
    try:
        partial.write_bytes(content)
        if path.exists():  # it may be someone's notes or corrections
            backups = (folder / f"{path.name}.{number}.bak" for number in count(1))
            path.rename(next(backup for backup in backups if not backup.exists()))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return path
