"""What correction does to errors, to clips that were right, and to a course's terms.

python -m benchmarks.term_recall synthetic CLIPS MODEL_FOLDER [--split report]
python -m benchmarks.term_recall comments CLIPS MODEL_FOLDER
python -m benchmarks.term_recall real MANIFEST MODEL_FOLDER [--rows 1-60]

Synthetic: speak_comments.py speaks term_sentences.tsv (model-written) into CLIPS. A sentence's
terms are the shipped ones and its own. Real: each clip's rare words are its terms, and all clips
share one list of them. Comments: any clips from speak_comments.py, with only the shipped terms.
"""

import argparse
import csv
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.sounds import manifest_rows
from kesheng.audio.decode import decode
from kesheng.audio.segmenter import find_speech
from kesheng.settings import Settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import in_lanes
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.scoring import count_errors, spoken_characters
from kesheng.text.glossary import parse_hotwords, shipped_hotwords
from kesheng.text.words import shared_segmenter
from kesheng.transcription.vocabulary import InformedRecognizer

SENTENCES = Path(__file__).with_name("term_sentences.tsv")
RARE_CHANCE = 2e-6


class Clip(NamedTuple):
    path: Path
    said: str
    own_terms: tuple[str, ...]


def synthetic_clips(folder: Path, split: str) -> list[Clip]:
    path_of = {path.read_text("utf-8"): path.with_suffix(".wav") for path in folder.glob("*.said")}
    rows = csv.DictReader(SENTENCES.read_text("utf-8").splitlines(), delimiter="\t")
    return [
        Clip(path_of[row["text"]], row["text"], parse_hotwords(row["own_terms"]))
        for row in rows
        if row["split"] == split
    ]


def comment_clips(folder: Path) -> list[Clip]:
    paths = sorted(folder.glob("*.said"))
    return [Clip(path.with_suffix(".wav"), path.read_text("utf-8"), ()) for path in paths]


def rare_words(texts: Sequence[str]) -> tuple[str, ...]:
    segmenter = shared_segmenter()
    words = {word.text for text in texts for word in segmenter.cut(text) if word.text[1:]}
    return tuple(sorted(word for word in words if 0 < segmenter.chance(word) < RARE_CHANCE))


def real_clips(manifest: Path, rows: str) -> list[Clip]:
    references = manifest_rows(manifest, rows)
    terms = rare_words([row.text for row in references])
    return [Clip(row.path, row.text, terms) for row in references]


def hear(engine: Recognizer, clip: Clip) -> tuple[str, ...]:
    ways = [InformedRecognizer(engine, Settings(), terms) for terms in ((), clip.own_terms)]
    heard = [engine.transcribe(speech.samples) for speech in find_speech(decode(clip.path))]
    readings = [heard, *(map(way.respell, heard) for way in ways)]
    return tuple("".join(each.text for each in reading) for reading in readings)


def describe(clips: Sequence[Clip], texts: Sequence[str]) -> str:
    said_count = found_count = false_count = errors = 0
    for clip, text in zip(clips, texts, strict=True):
        terms = {*shipped_hotwords(), *clip.own_terms}
        said = {term for term in terms if term in clip.said}
        whole = {term for term in said if not any(term in other for other in said - {term})}
        said_count += len(whole)
        found_count += sum(term in text for term in whole)
        false_count += sum(term in text for term in terms - said)
        errors += count_errors(clip.said, text)
    characters = sum(len(spoken_characters(clip.said)) for clip in clips)
    return (
        f"{found_count} of {said_count} terms ({found_count / max(1, said_count):.0%}), "
        f"{false_count} not said; {errors / characters:.1%} of {characters} characters wrong"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("synthetic", "real", "comments"))
    parser.add_argument("source", type=Path)
    parser.add_argument("model_folder", type=Path)
    parser.add_argument("--split", default="report")
    parser.add_argument("--rows", default="1-60")
    arguments = parser.parse_args()
    if arguments.kind == "real":
        clips = real_clips(arguments.source, arguments.rows)
    elif arguments.kind == "comments":
        clips = comment_clips(arguments.source)
    else:
        clips = synthetic_clips(arguments.source, arguments.split)
    heard = list(in_lanes(partial(hear, load_recognizer(arguments.model_folder)), clips))
    right = [n for n, clip in enumerate(clips) if not count_errors(clip.said, heard[n][0])]
    ways = ("engine alone", "corrected", "own terms")
    for way, texts in zip(ways, zip(*heard, strict=True), strict=True):
        spoiled = sum(count_errors(clips[n].said, texts[n]) > 0 for n in right)
        print(f"{way:13} {describe(clips, texts)}; {spoiled} of {len(right)} right clips spoiled")


if __name__ == "__main__":
    main()
