"""How many terms come out right with the vocabulary, and what it does to the other characters.

python -m benchmarks.term_recall synthetic CLIPS MODEL_FOLDER [--split report]
python -m benchmarks.term_recall real MANIFEST MODEL_FOLDER [--rows 1-60]

Synthetic: speak_comments.py speaks term_sentences.tsv (model-written) into CLIPS. A sentence's
terms are the shipped ones and its own. Real: each clip's rare words are its terms, and all clips
share one list of them.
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
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import in_lanes
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.scoring import count_errors, spoken_characters
from kesheng.text.glossary import parse_hotwords, shipped_hotwords
from kesheng.text.spelling import Speller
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


def real_clips(manifest: Path, rows: str) -> list[Clip]:
    references, segmenter = manifest_rows(manifest, rows), shared_segmenter()
    words = {word.text for row in references for word in segmenter.cut(row.text)}
    terms = sorted(word for word in words if word[1:] and 0 < segmenter.chance(word) < RARE_CHANCE)
    return [Clip(row.path, row.text, tuple(terms)) for row in references]


def hear(engine: Recognizer, clip: Clip) -> tuple[str, ...]:
    speller, readings = Speller(clip.own_terms), []
    for speech in find_speech(decode(clip.path)):
        alone = engine.transcribe(speech.samples)
        informed = InformedRecognizer(engine, clip.own_terms).transcribe(speech.samples)
        corrected = speller.correct(speller.choose(alone.text, alone.rivals), alone.doubt)
        readings.append((alone.text, corrected, informed.text))
    return tuple("".join(reading[way] for reading in readings) for way in range(3))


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
        f"{found_count} of {said_count} terms ({found_count / said_count:.0%}), "
        f"{false_count} not said; {errors / characters:.1%} of {characters} characters wrong"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("synthetic", "real"))
    parser.add_argument("source", type=Path)
    parser.add_argument("model_folder", type=Path)
    parser.add_argument("--split", default="report")
    parser.add_argument("--rows", default="1-60")
    arguments = parser.parse_args()
    if arguments.kind == "real":
        clips = real_clips(arguments.source, arguments.rows)
    else:
        clips = synthetic_clips(arguments.source, arguments.split)
    heard = in_lanes(partial(hear, load_recognizer(arguments.model_folder)), clips)
    ways = ("engine alone", "corrected", "and biased")
    for way, texts in zip(ways, zip(*heard, strict=True), strict=True):
        print(f"{way:13} {describe(clips, texts)}")


if __name__ == "__main__":
    main()
