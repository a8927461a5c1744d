"""Fit the weights of the evidence for a homophone, and print them for text/proofreading.py.

python -m models.spelling.fit_weights MANIFEST NOISE_FOLDER CLIPS [CLIPS ...] [--rows 61-217]

It hears the manifest's clips as they are and in a noisy room, and the synthetic clips that
benchmarks/speak_comments.py makes. Use none on which a figure is reported.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import sounds
from benchmarks.term_recall import rare_words
from kesheng.audio.pcm import Samples
from kesheng.audio.segmenter import find_speech
from kesheng.settings import Settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import in_lanes
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.scoring import count_errors
from kesheng.text.masked_model import MaskedModel
from kesheng.text.proofreading import Evidence, Proof
from kesheng.text.spelling import Speller

# A swap is made at a little under even odds, since most wrong ones replace a wrong character.
LEAST_LOG_ODDS = -0.3
CLIPS_PER_VOCABULARY = 3  # one clip in so many is heard with every clip's rare words


class Example(NamedTuple):
    has_model: bool
    evidence: Evidence
    errors_saved: int


def examples(
    engine: Recognizer, model: MaskedModel, clip: tuple[Samples, str, Speller]
) -> Iterator[Example]:
    samples, said, speller = clip
    pieces = [
        each for it in find_speech([samples]) for each in engine.transcribe(it.samples).pieces
    ]
    if len(pieces) != 1:
        return
    [(text, ear)] = pieces
    for each_model in (model, None):
        proof = Proof(text, ear, speller, each_model)
        for swap, evidence in proof.listen(text, proof.weigh(text, proof.doubtful)).items():
            saved = count_errors(said, text) - count_errors(said, swap.made_in(text))
            yield Example(each_model is not None, evidence, saved)


def fitted(rows: list[Example]) -> Evidence:
    fit = LogisticRegression(max_iter=3000).fit(
        [each.evidence[:-1] for each in rows],
        [2 * each.errors_saved > each.evidence.changes for each in rows],
        sample_weight=[max(1, abs(each.errors_saved)) for each in rows],
    )
    return Evidence(*np.round([*fit.coef_[0], fit.intercept_[0] - LEAST_LOG_ODDS], 2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("noise_folder", type=Path)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--rows", default="61-217")
    arguments = parser.parse_args()
    references = sounds.manifest_rows(arguments.manifest, arguments.rows)
    clips = [(sounds.load(each.path), each.text) for each in references]
    noises = sounds.load_noises(arguments.noise_folder)
    clips += [(sounds.in_a_noisy_room(samples, noises), said) for samples, said in clips]
    for path in sorted(each for folder in arguments.clips for each in folder.glob("*.said")):
        clips.append((sounds.load(path.with_suffix(".wav")), path.read_text("utf-8")))
    plain, informed = Speller(), Speller(rare_words([said for _, said in clips]))
    work = [
        (*each, plain if n % CLIPS_PER_VOCABULARY else informed) for n, each in enumerate(clips)
    ]

    models = Settings().models
    engine = load_recognizer(models / "whisper-small")
    hear = partial(examples, engine, MaskedModel(models / "bert-base-chinese"))
    rows = [row for each in in_lanes(lambda clip: list(hear(clip)), work) for row in each]
    for name, has_model in (("WEIGHTS", True), ("WEIGHTS_WITHOUT_MODEL", False)):
        print(name, "=", fitted([each for each in rows if each.has_model == has_model]))


if __name__ == "__main__":
    main()
