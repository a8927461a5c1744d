"""Synthetic Mandarin recordings for the demo and the tests: a class's comments, and a lecture."""

import csv
from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    sentiment: str  # positive, negative, mixed or neutral; empty for the lecture


def clips() -> list[Clip]:
    """The students' comments."""
    return [clip for clip in _read_manifest() if clip.sentiment]


def lecture() -> Clip:
    return next(clip for clip in _read_manifest() if not clip.sentiment)


def _read_manifest() -> list[Clip]:
    with (_FOLDER / "manifest.tsv").open(encoding="utf-8", newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t")
        return [Clip(_FOLDER / row["path"], row["text"], row["sentiment"]) for row in rows]
