"""Write a transcript without costing anyone their own words."""

import os
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from kesheng.speech.batch.ledger import Ledger


@dataclass(frozen=True, slots=True)
class Saved:
    path: Path
    written: bool  # false if there was nothing new to write
    spared: Path | None  # a file in the transcript's place that someone else wrote or edited


def save(ledger: Ledger, output: Path, name: Path, extension: str, text: str) -> Saved:
    """Write `name.extension`, or `name.new.extension` if that holds someone's work."""
    content = text.encode("utf-8")
    tags = chain(["", ".new"], (f".new{number}" for number in count(2)))
    spared = None
    while True:
        file_name = Path(f"{name}{next(tags)}.{extension}")
        path = output / file_name
        present = path.read_bytes() if path.is_file() else None
        if present == content:
            return Saved(path, False, spared)
        if not os.path.lexists(path) or (present is not None and ledger.wrote(file_name, present)):
            break
        spared = spared or path
        if ledger.wrote(file_name, content):  # their edits are to this very text
            return Saved(path, False, spared)

    # Noted first, so that the file is known as ours wherever a kill falls.
    ledger.note_written(file_name, content)
    _write_whole(path, content)
    if present is not None:
        ledger.forget_written(file_name, present)
    return Saved(path, True, spared)


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".kesheng-transcript.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
